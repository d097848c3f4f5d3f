"""Reading captures, whole and damaged, and the command line around that."""

import json
import os
import shutil
import signal
import struct
import subprocess

import pytest

from support import perfetto
from support.paths import BUILD, ROOT, tool
from support.runner import assert_one_error, source

BUNDLED = ROOT / "examples/pipeline-on-a-gpu.gpr"


def chunks(data):
    """Yields each chunk's offset, type, payload size and event count, as the format's page says."""
    offset = 16
    while offset < len(data):
        magic, kind, size, events = struct.unpack_from("<4sII20xI", data, offset)
        assert magic == b"GPRC"
        yield offset, kind, size, events
        offset += 48 + size


@pytest.fixture
def marks_capture(gpremote, nvtx_app):
    return gpremote.profile(nvtx_app, "threads", "1", "40000").capture


def test_the_bundled_capture_opens_whole(gpremote):
    report = gpremote.report(BUNDLED)
    assert report["complete"] and report["schema"] == 1 and report["frames"] is None
    assert (report["app"]["exit_code"], report["app"]["signal"]) == (0, None)
    assert {row["name"]: row["count"] for row in report["kernels"]} == {
        "brighten": 60, "threshold": 60}
    assert {row["direction"]: row["bytes"] for row in report["memcpys"]} == {
        "HtoD": 60 * 1280 * 720, "DtoH": 60 * 1280 * 720}
    assert {row["name"]: row["kernels"] for row in report["ranges"]} == {
        "frame": 120, "filter": 120, "capture": 0, "count": 0}
    assert report["gpus"][0]["name"].startswith("NVIDIA H")


def test_the_export_agrees_with_the_report(gpremote):
    report = gpremote.report(BUNDLED)
    gpremote("export", BUNDLED, "--format", "perfetto", "-o", "trace")
    trace = perfetto.read(gpremote.directory / "trace")
    for table, category in (("kernels", "kernel"), ("api_calls", "cuda_call"), ("ranges", "nvtx")):
        for row in report[table]:
            times = sorted(s.end - s.start for s in trace.of(category) if s.name == row["name"])
            assert (len(times), sum(times)) == (row["count"], row["total_ns"])
            assert times[(len(times) - 1) // 2] == row["p50_ns"]
    assert len(trace.arrows) == 240
    piped = gpremote("export", BUNDLED, "-o", "-").stdout
    assert piped == (gpremote.directory / "trace").read_bytes()


def test_protoc_and_zstd_can_read_a_chunk(gpremote):
    data = BUNDLED.read_bytes()
    offset, _, size, _ = next(chunk for chunk in chunks(data) if chunk[1] == 2)
    plain = subprocess.check_output([tool("zstd"), "-d"], input=data[offset + 48:][:size])
    text = subprocess.check_output(
        [tool("protoc"), "--decode=gpr.Notes", "proto/capture.proto"], input=plain, cwd=ROOT)
    assert b'name: "pipeline"' in text


def test_a_cut_capture_opens_with_its_whole_chunks(gpremote, marks_capture):
    data = marks_capture.read_bytes()
    events_before = 0
    for offset, _, size, events in chunks(data):
        for length in (offset, offset + 47, offset + 48 + size - 1):
            report = gpremote.report(gpremote.write("cut", data[:length]))
            counts = report["counts"]
            assert 2 * counts["nvtx_ranges"] + counts["open_nvtx_ranges"] == events_before
            assert not report["complete"] and report["loss"]["events"] is None
            assert "ok" not in [entry["state"] for entry in report["sources"]]
        events_before += events
    assert events_before == 80000
    assert b"incomplete" in gpremote("report", "cut").stdout


@pytest.mark.parametrize("place, is_counted", [(60, True), (10, False)])
def test_a_damaged_chunk_is_skipped_and_reported(gpremote, marks_capture, place, is_counted):
    data = bytearray(marks_capture.read_bytes())
    offset, _, _, events = [chunk for chunk in chunks(data) if chunk[1] == 3][1]
    data[offset + place] ^= 1
    report = gpremote.report(gpremote.write("damaged", bytes(data)))
    assert report["loss"]["damaged_chunks"] == 1 and source(report, "nvtx")["state"] == "partial"
    assert report["loss"]["events"] == (events if is_counted else None)
    assert abs(report["counts"]["nvtx_ranges"] - (80000 - events) // 2) <= 1
    assert "may be missing" in gpremote("export", "damaged").stderr


@pytest.mark.parametrize("contents, cause, fix", [
    (b"", "is empty", "gpremote profile"),
    (b"some text, but no capture", "not a gpremote capture", "gpremote profile"),
    (b"\x89GPR\r\n\x1a\n" + struct.pack("<II", 2, 0), "newer gpremote (format 2", "Upgrade"),
    (b"\x89GPR\r\n\x1a\n" + struct.pack("<II", 1, 4), "features 0x4", "Upgrade")])
def test_other_files_are_refused_by_name(gpremote, contents, cause, fix):
    gpremote.write("file", contents)
    for verb in ("report", "export"):
        assert_one_error(gpremote(verb, "file", status=1), cause, fix)
    assert [path.name for path in gpremote.directory.iterdir()] == ["file"]


def test_an_export_never_replaces_a_capture_or_leaves_half_a_file(gpremote):
    shutil.copy(BUNDLED, gpremote.directory / "run.gpr")
    assert_one_error(gpremote("export", "-o", "run.gpr", status=1), "is a capture", "another name")
    assert_one_error(gpremote("export", "-o", "/dev/full", status=1), "No space", "disk is full")
    gpremote.write("old", "old")
    limited = subprocess.run(["sh", "-c", 'ulimit -f 8; exec "$@"', "sh", BUILD / "gpremote",
                              "export", "-o", "old"], cwd=gpremote.directory, capture_output=True)
    assert limited.returncode == 1 and (gpremote.directory / "old").read_text() == "old"
    assert sorted(path.name for path in gpremote.directory.iterdir()) == ["old", "run.gpr"]


def test_a_capture_that_cannot_be_saved_does_not_harm_the_app(gpremote, board, nvtx_app):
    command = gpremote.command("profile", "-o", "run.gpr", nvtx_app, "threads", "1", "200000")
    limited = subprocess.run(["sh", "-c", 'ulimit -f 8; exec "$@"', "sh", *command], text=True,
                             cwd=gpremote.directory, env=gpremote.environment, capture_output=True)
    assert limited.returncode == 125 and "the app runs on" in limited.stderr
    assert not gpremote.report("run.gpr")["complete"]


def test_top_limits_each_text_table(gpremote):
    assert b"and 3 more" in gpremote("report", BUNDLED, "--top", "1").stdout
    assert b"more" not in gpremote("report", BUNDLED, "--top", "all").stdout
    as_json = gpremote("report", "--top=1", "--format=json", BUNDLED).stdout
    assert len(json.loads(as_json)["ranges"]) == 4


def test_a_directory_without_captures_says_so(gpremote):
    assert_one_error(gpremote("report", status=1), "no capture", "gpremote profile")


@pytest.mark.parametrize("arguments, status, cause", [
    (["frobnicate"], 2, "no verb 'frobnicate'"), (["deploy"], 2, "one TARGET"),
    (["report", "--format", "xml"], 2, "text or json"), (["report", "--top", "-1"], 2, "positive"),
    (["report", "a", "b"], 2, "one FILE"), (["report", "--format"], 2, "--format needs a value"),
    (["export", "--format", "x"], 2, "perfetto"), (["export", "-z"], 2, "no option -z"),
    (["profile"], 125, "needs a PROGRAM"), (["profile", "--frob", "x"], 125, "no option --frob"),
    (["profile", "--trace", "x", "y"], 125, "gpu, work or all"),
    (["profile", "--env", "=1", "y"], 125, "no name"),
    (["profile", "--env", "UNSET_HERE", "y"], 125, "not set here"),
    (["profile", "-o", "", "y"], 125, "empty value")])
def test_wrong_usage_is_explained(gpremote, arguments, status, cause):
    assert_one_error(gpremote(*arguments, status=status), cause, "--help")


@pytest.mark.parametrize("verb", ["deploy", "profile", "report", "export", "targets"])
def test_the_command_reference_has_every_option_in_the_help(gpremote, verb):
    assert f"  {verb} ".encode() in gpremote("--help").stdout
    words = gpremote(verb, "--help").stdout.decode().split("Example")[0].replace(",", " ").split()
    reference = (ROOT / "docs/commands.md").read_text()
    assert f"## {verb}" in reference
    assert [word for word in words if word.startswith("--") and word not in reference] == []


def test_a_reader_that_stops_early_is_no_error_to_print(gpremote):
    reading, writing = os.pipe()
    os.close(reading)
    process = gpremote.start("report", BUNDLED, stdout=writing)
    os.close(writing)
    assert process.stderr.read() == b"" and process.wait() == -signal.SIGPIPE
