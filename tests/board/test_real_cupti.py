"""Our idea of CUPTI against real old releases. Neither check needs a GPU."""

import ctypes
import subprocess

import pytest

from support import replay
from support.paths import BUILD, ROOT, TOOLS, need
from support.runner import source

LIBRARIES = {
    "10.2": TOOLS / "cuda-10.2/lib/libcupti.so.10.2",
    "12.2": TOOLS / "cuda-12.2/lib/libcupti.so.12",
}


def library(release):
    need(LIBRARIES[release].exists(), f"CUPTI {release}")
    return LIBRARIES[release]


def record_size(cupti, kind):
    """CUPTI steps through any buffer by the sizes of its own records."""
    buffer = (ctypes.c_uint64 * 512)()
    words = ctypes.cast(buffer, ctypes.POINTER(ctypes.c_uint32))
    for index in range(0, 1024, 2):
        words[index] = kind
    record = ctypes.c_void_p()
    for _ in range(2):
        assert cupti.cuptiActivityGetNextRecord(buffer, ctypes.c_size_t(4096),
                                                ctypes.byref(record)) == 0
    return record.value - ctypes.addressof(buffer)


def test_the_replayed_10_2_records_have_the_real_librarys_sizes():
    cupti = ctypes.CDLL(library("10.2"))
    assert {kind: record_size(cupti, kind) for kind in replay.SIZES_IN_10_2} == replay.SIZES_IN_10_2


def test_our_declarations_match_the_12_2_headers():
    headers = TOOLS / "cuda-12.2/targets/x86_64-linux/include"
    need(headers.exists(), "CUPTI 12.2's headers")
    subprocess.run(["gcc", "-fsyntax-only", "-Werror", "-isystem", headers, "-I", ROOT,
                    "-isystem", TOOLS / "nvtx/targets/x86_64-linux/include",
                    "-I", BUILD / "generated", ROOT / "agent/tracer/abi_check.c"], check=True)


@pytest.mark.parametrize("release, version", [("10.2", 12), ("12.2", 20)])
def test_the_tracer_finds_all_its_functions_in_the_real_library(gpremote, release, version):
    """With only the test driver behind it, CUPTI then declines to start."""
    options = replay.stage(gpremote, "13.0")
    report = gpremote.profile(*options, "--cupti", library(release), "./app").report()
    assert report["processes"][0]["cupti_version"] == version
    assert "CUPTI refused to start: CUPTI_ERROR_" in source(report, "cuda")["reason"]
