"""Where the tests find the build and their tools."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TESTS = ROOT / "tests"
BUILD = Path(os.environ.get("GPREMOTE_BUILD", ROOT / "build")).resolve()
TOOLS = Path(os.environ.get("GPREMOTE_TEST_TOOLS", ROOT / "build/test-tools")).resolve()
IS_SANITIZED = bool(os.environ.get("GPREMOTE_TESTS_SANITIZED"))


def need(is_present, what):
    """Skips the test for want of `what`, or fails it where everything is meant to be there."""
    if not is_present:
        (pytest.fail if os.environ.get("GPREMOTE_TESTS_NEED_ALL") else pytest.skip)(f"needs {what}")


def tool(name):
    search = f"{os.environ['PATH']}:/usr/sbin:{TOOLS}/usr/sbin:{TOOLS}/usr/bin"
    path = shutil.which(name, path=search)
    need(path, name)
    return path
