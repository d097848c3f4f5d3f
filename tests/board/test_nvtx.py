"""NVTX, from programs built with NVIDIA's headers."""

import os
import re
import signal

from support import perfetto
from support.board import is_running, wait_until
from support.runner import source


def counts_by_name(report):
    return {(row["domain"], row["name"]): row["count"] for row in report["ranges"]}


def check_everything(run):
    report = run.report()
    assert counts_by_name(report) == {
        (None, "outer"): 1, (None, "wide é世🚀"): 1, ("camera", "registered"): 1,
        ("camera", "outer"): 1, (None, "first"): 1, (None, "second"): 1, (None, "on a thread"): 1,
        (None, "never popped"): 0}
    counts = report["counts"]
    assert (counts["nvtx_ranges"], counts["open_nvtx_ranges"], counts["nvtx_marks"]) == (7, 1, 8)
    assert {thread["name"] for thread in report["threads"]} >= {
        "named-late", "a thread name beyond the kernel's 15 bytes"}
    assert source(report, "nvtx")["state"] == "ok" and report["loss"]["events"] == 0

    trace = perfetto.read(run.export())
    named = {item.name: item for item in reversed(trace.of("nvtx"))}
    assert {name: named[name].args["payload"] for name in ("u64", "i64", "f64", "u32", "i32", "f32")
            } == {"u64": 2**64 - 1, "i64": -5, "f64": 0.1, "u32": 2**32 - 1, "i32": -7, "f32": 1.5}
    assert (named["u64"].args["category"], named["u64"].args["color"]) == (3, 0xFF00FF00)
    assert named["wide é世🚀"].depth == 1 and named["never popped"].args == {"state": "left open"}
    assert trace.track_names[named["wide mark"].track] == "NVTX camera"
    for earlier, later in (("outer", "registered"), ("first", "second")):
        assert named[earlier].start < named[later].start < named[earlier].end < named[later].end


def test_every_kind_of_annotation(gpremote, any_target, nvtx_app):
    check_everything(gpremote.profile(nvtx_app, "everything"))


def test_many_threads_lose_nothing(gpremote, board, nvtx_app):
    report = gpremote.profile(nvtx_app, "threads", "32", "5000").report()
    assert counts_by_name(report) == {(None, "tick"): 160000}
    assert len(report["threads"]) == 32 and report["loss"]["events"] == 0


def test_children_and_exec_are_followed(gpremote, nvtx_app):
    report = gpremote.profile(nvtx_app, "family").report()
    assert counts_by_name(report) == {
        (None, "parent"): 1, (None, "child"): 3, (None, "after exec"): 1}
    assert report["counts"]["processes"] == 4


def test_hundreds_of_short_children_are_each_traced(gpremote, nvtx_app):
    script = 'for i in $(seq 200); do "$0" ranges child & done; wait'
    report = gpremote.profile("sh", "-c", script, nvtx_app).report()
    assert counts_by_name(report) == {(None, "child"): 200}
    assert report["counts"]["processes"] == 201


def test_a_traced_daemon_is_followed_to_its_end(gpremote, nvtx_app):
    assert counts_by_name(gpremote.profile(nvtx_app, "daemon").report()) == {(None, "daemon"): 1}


def test_a_killed_app_keeps_its_ranges(gpremote, nvtx_app):
    report = gpremote.profile(nvtx_app, "die", "a", "a", "b", status=137).report()
    assert counts_by_name(report) == {(None, "a"): 2, (None, "b"): 1}


def test_a_full_ring_drops_and_counts_exactly(gpremote, nvtx_app):
    run = gpremote.profile(nvtx_app, "overflow", "400000")
    report = run.report()
    kept = 2 * report["counts"]["nvtx_ranges"] + report["counts"]["open_nvtx_ranges"]
    lost = report["loss"]["events"]
    assert lost == report["loss"]["ring_full"] > 0 and kept + lost == 2 * 400001
    assert source(report, "nvtx")["state"] == "partial"
    assert f"Lost:    {lost:,} events" in run.stderr
    notices = [item.name for item in perfetto.read(run.export()).of("gpremote")]
    assert f"{lost} events lost" in notices and "nvtx: partial" in notices


def test_a_process_that_cannot_have_a_ring_runs_on_and_is_named(gpremote, nvtx_app):
    report = gpremote.profile("sh", "-c", 'ulimit -f 100; exec "$0" ranges a', nvtx_app).report()
    assert source(report, "nvtx")["state"] == "partial" and report["loss"]["events"] is None
    assert "nvtx_app" in source(report, "nvtx")["reason"]


def test_names_stay_text_everywhere(gpremote, nvtx_app):
    names = [b"\x1b[2J\x07", b"bad \xff\xc0 bytes", b"two\nlines", b'"%s%n\\',
             "\u202e\x9b".encode(), "世".encode() * 200, b"x" * 20000]
    run = gpremote.profile(nvtx_app, "ranges", *names)
    expected = {"\x1b[2J\x07", "bad \\xff\\xc0 bytes", "two\nlines", '"%s%n\\', "\u202e\x9b",
                "世" * 200, "x" * 16000}
    assert {row["name"] for row in run.report()["ranges"]} == expected
    assert {item.name for item in perfetto.read(run.export()).of("nvtx")} == expected

    text = gpremote("report", run.capture, env={"COLUMNS": "80"}).stdout.decode()
    json_text = gpremote("report", run.capture, "--format", "json").stdout.decode()
    for output in (text, json_text, run.stderr):
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", output)
    assert "two\\x0alines" in text and f"  {'世' * 17}...\n" in text


def test_without_a_gpu_the_report_says_why_cuda_is_absent(gpremote, nvtx_app):
    cuda = source(gpremote.profile(nvtx_app, "ranges", "a").report(), "cuda")
    has_gpu = os.path.exists("/dev/nvidiactl") or os.path.exists("/dev/nvmap")
    assert cuda["state"] == "unavailable" and cuda["fix"]
    assert ("no process loaded" if has_gpu else "no NVIDIA GPU") in cuda["reason"]


def start_lingerer(gpremote, nvtx_app, script):
    process = gpremote.start("profile", "-o", "run.gpr", "sh", "-c", script, nvtx_app)
    pid = int(process.stdout.readline())
    wait_until(lambda: gpremote.report("run.gpr")["counts"]["nvtx_ranges"] == 1)
    return process, pid


def test_a_traced_process_outside_the_apps_group_goes_with_the_host(gpremote, nvtx_app):
    process, pid = start_lingerer(gpremote, nvtx_app, '"$0" linger; true')
    process.kill()
    process.communicate()
    wait_until(lambda: not is_running(pid))


def test_a_traced_process_that_is_not_waited_for_makes_the_trace_partial(gpremote, nvtx_app):
    process, pid = start_lingerer(gpremote, nvtx_app, '"$0" linger &')
    process.terminate()
    process.communicate()
    os.kill(pid, signal.SIGKILL)
    assert "still running" in source(gpremote.report("run.gpr"), "nvtx")["reason"]
