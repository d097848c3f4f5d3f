"""The shipped tracer on records that each CUPTI release made on a real GPU."""

import re

import pytest

from support import known_answers, perfetto, replay
from support.runner import source


def check_replay(run, release, level="work"):
    report = run.report()
    known_answers.check(report, level, graph_kernels=0 if release == "10.2" else 20)
    assert "cuda/targets/aarch64-linux/lib/libcupti.so" in report["processes"][0]["cupti_path"]
    (whole,) = report["ranges"]
    if level == "gpu":
        assert whole["gpu_ns"] is None
        return
    # The range is on the main thread, so the other two threads' kernels are not inside it.
    work = report["kernels"] + report["memcpys"] + report["memsets"]
    assert whole["kernels"] == 127
    assert whole["gpu_ns"] == sum(
        row["total_ns"] for row in work if row.get("name") != "from_thread(float*)")
    known_answers.check_trace(perfetto.read(run.export()))


@pytest.mark.parametrize("level", ["work", "all", "gpu"])
@pytest.mark.parametrize("release", replay.RELEASES)
def test_each_release_gives_the_known_answers(gpremote, release, level):
    run = gpremote.profile(*replay.stage(gpremote, release), "--trace", level, "./app")
    check_replay(run, release, level)


def test_the_default_level_asks_a_new_cupti_for_the_work_calls_only(gpremote, any_board):
    run = gpremote.profile(*replay.stage(gpremote, "13.0"), "./app")
    check_replay(run, "13.0")
    assert f"records of {sum(known_answers.WORK_CALLS.values())} calls" in run.stderr


@pytest.mark.parametrize("driver, uses_callbacks", [(11040, True), (13000, False)])
def test_an_old_cupti_uses_callbacks_unless_the_driver_would_crash_it(gpremote, driver,
                                                                      uses_callbacks):
    options = replay.stage(gpremote, "11.8")
    run = gpremote.profile(*options, "--env", f"REPLAY_DRIVER_VERSION={driver}", "--cupti",
                           "cuda/targets/aarch64-linux/lib/libcupti.so.11.8", "./app")
    check_replay(run, "11.8")
    assert ("records of 0 calls" in run.stderr) == uses_callbacks


def test_the_summary_shows_each_table(gpremote):
    summary = gpremote.profile(*replay.stage(gpremote, "13.0"), "./app").stderr
    for line in (r"GPU 0: +NVIDIA H\d+.*, busy \d+ us", r"157 kernels \(157 linked to launches\)",
                 r"us +100 .* demo::scale<float>\(float\*, float\)",
                 r"2.10 MB +[\d.]+ GB/s +HtoD \(pinned to device\)", r" 134 .* cudaLaunchKernel",
                 r"Failed: +cudaMalloc, 1 of 2 calls; first with cudaErrorMemoryAllocation",
                 r"ms +\d+ us +replay", "Sources: cuda ok", "Lost: +0 events"):
        assert re.search(line, summary), line


def test_processes_with_the_same_correlation_ids_are_kept_apart(gpremote):
    run = gpremote.profile(*replay.stage(gpremote, "13.0"), "--push", "app", "sh", "-c",
                           "./app & ./app & ./app; wait")
    report = run.report()
    assert report["counts"]["linked_kernels"] == 3 * 157 and len(report["gpus"]) == 1
    assert report["ranges"][0]["kernels"] == 3 * 127
    assert len(perfetto.read(run.export()).arrows) == 3 * 168


@pytest.mark.parametrize("fault, state, reason, kernels, lost", [
    ("privilege", "unavailable", "CUPTI_ERROR_INSUFFICIENT_PRIVILEGES (35)", 0, 0),
    ("subscribed", "unavailable", "refused to start", 0, 0),
    ("copies", "partial", "refused to trace copies", 157, 0),
    ("no-kernels", "partial", "launched kernels, but CUPTI recorded none", 0, 0),
    ("dropped", "partial", "dropped records", 157, 42),
    ("uncounted", "partial", "could not be read or counted", 157, None)])
def test_a_failing_cupti_is_explained_and_spoils_nothing_else(gpremote, fault, state, reason,
                                                              kernels, lost):
    options = replay.stage(gpremote, "13.0")
    run = gpremote.profile(*options, "--env", f"REPLAY_FAULT={fault}", "./app")
    report = run.report()
    cuda = source(report, "cuda")
    assert cuda["state"] == state and reason in cuda["reason"] and cuda["fix"] in run.stderr
    assert (report["counts"]["kernels"], report["loss"]["events"]) == (kernels, lost)
    assert run.stdout == b"done\n" and report["counts"]["nvtx_ranges"] == 1
    assert source(report, "nvtx")["state"] == "ok"


@pytest.mark.parametrize("fault", ["late-write", "slow-start"])
def test_returned_buffers_stay_out_of_the_heap_and_flushing_waits_for_a_context(gpremote, fault):
    options = replay.stage(gpremote, "11.8")
    check_replay(gpremote.profile(*options, "--env", f"REPLAY_FAULT={fault}", "./app"), "11.8")


def test_work_without_times_is_unfinished_and_left_out_of_the_figures(gpremote):
    run = gpremote.profile(*replay.stage(gpremote, "13.0"), "--env", "REPLAY_FAULT=hang", "./app")
    report = run.report()
    assert (report["counts"]["kernels"], report["counts"]["unfinished_kernels"]) == (0, 157)
    assert report["gpus"][0]["busy_ns"] == 0 and report["duration_ns"] < 100e9
    assert {row["p50_ns"] for row in report["kernels"]} == {None}
    assert "[100 unfinished] demo::scale" in run.stderr
    assert len(perfetto.read(run.export()).of("unfinished")) == 168


def test_an_app_killed_before_its_last_flush_is_not_called_whole(gpremote):
    report = gpremote.profile(*replay.stage(gpremote, "13.0"), "./app", "die", status=137).report()
    assert source(report, "cuda")["state"] == "partial" and report["loss"]["events"] is None


def test_a_missing_cupti_names_its_package(gpremote):
    options = replay.stage(gpremote, "13.0")
    report = gpremote.profile(*options, "--env", "REPLAY_DRIVER_VERSION=9020", "./app").report()
    assert "cuda-cupti-9-2" in source(report, "cuda")["fix"]


@pytest.mark.parametrize("path, reason", [
    ("/absent/libcupti.so", "does not load"), ("libc.so.6", "lacks cuptiGetVersion")])
def test_a_wrong_cupti_is_named(gpremote, path, reason):
    report = gpremote.profile(*replay.stage(gpremote, "13.0"), "--cupti", path, "./app").report()
    assert reason in source(report, "cuda")["reason"]
