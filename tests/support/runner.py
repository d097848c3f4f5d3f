"""Runs gpremote as a user would, in a directory and with state of its own."""

import itertools
import json
import os
import subprocess

from support.paths import BUILD

TIMEOUT_S = 120


class Run:
    def __init__(self, gpremote, finished, capture):
        self.gpremote = gpremote
        self.status = finished.returncode
        self.stdout = finished.stdout
        self.stderr = finished.stderr.decode(errors="surrogateescape")
        self.capture = capture

    def report(self):
        return self.gpremote.report(self.capture)

    def export(self):
        self.gpremote("export", self.capture, "--format", "perfetto")
        return self.capture.with_suffix(".pftrace")


class Gpremote:
    def __init__(self, root):
        self.directory = root / "project"
        self.directory.mkdir()
        self.ssh_options = []
        self.numbers = itertools.count()
        self.environment = {
            name: value for name, value in os.environ.items()
            if not name.startswith(("GPREMOTE_", "SSH_")) and name not in ("COLUMNS", "NO_COLOR")}
        self.environment.update(
            {f"XDG_{kind}_HOME": str(root / kind.lower()) for kind in ("DATA", "STATE", "CACHE")})

    def use(self, board):
        """Makes the board, under the alias "board", the target of later commands."""
        self.ssh_options = ["-F", board.client_config]
        self.environment.update(board.client_environment, GPREMOTE_TARGET="board")

    def command(self, verb, *arguments):
        options = self.ssh_options if verb in ("deploy", "profile") else []
        return [BUILD / "gpremote", verb, *options, *arguments]

    def __call__(self, *arguments, status=0, input=b"", env=None, capture=None):
        finished = subprocess.run(
            self.command(*arguments), input=input, capture_output=True, timeout=TIMEOUT_S,
            cwd=self.directory, env={**self.environment, **(env or {})}, start_new_session=True)
        run = Run(self, finished, capture)
        assert status is None or run.status == status, run.stderr
        return run

    def profile(self, *arguments, **options):
        capture = self.directory / f"run{next(self.numbers)}.gpr"
        return self("profile", "-o", capture, *arguments, capture=capture, **options)

    def start(self, *arguments, **options):
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        return subprocess.Popen(self.command(*arguments), cwd=self.directory, env=self.environment,
                                start_new_session=True, **{**pipes, **options})

    def report(self, capture):
        return json.loads(self("report", capture, "--format", "json").stdout)

    def write(self, name, contents, mode=0o644):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(os.fsencode(contents))
        path.chmod(mode)
        return path


def source(report, name):
    (found,) = [entry for entry in report["sources"] if entry["name"] == name]
    return found


def assert_one_error(run, cause, fix):
    """A failure is one message, which names its cause and its fix."""
    errors = [line for line in run.stderr.splitlines() if line.startswith("gpremote: error: ")]
    fixes = [line for line in run.stderr.splitlines() if line.startswith("  fix: ")]
    assert len(errors) == 1 and cause in errors[0], run.stderr
    assert len(fixes) == 1 and fix in fixes[0], run.stderr
