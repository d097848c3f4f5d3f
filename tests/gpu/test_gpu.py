"""Real CUDA programs under each real CUPTI, over real SSH."""

import glob
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bench import overhead
from support import known_answers, perfetto
from support.board import Board
from support.paths import BUILD, TESTS, TOOLS, need

PROGRAMS = BUILD / "tests"
NSIGHT_TARGET = "/opt/nvidia/nsight-compute/*/host/target-linux-x64"


def find_cuptis():
    """The board's own choice, the older builds in Nsight Compute, and JetPack 6.0's release."""
    named = os.environ.get("GPREMOTE_TEST_CUPTIS")
    if named is not None:
        return [None] + [path for path in named.split(":") if path]
    patterns = ["libcupti.so.11.8", "libcupti.so.12.*"]
    found = [path for name in patterns for path in glob.glob(f"{NSIGHT_TARGET}/{name}")]
    return [None, *found, *glob.glob(f"{TOOLS}/cuda-12.2/lib/libcupti.so.12")]


@pytest.fixture(scope="module")
def gpu_board(tmp_path_factory):
    if not os.path.exists("/dev/nvidiactl") and not os.path.exists("/dev/nvmap"):
        (pytest.fail if os.environ.get("GPREMOTE_TESTS_NEED_GPU") else pytest.skip)("no GPU here")
    need((PROGRAMS / "known_answers").exists(), "the GPU programs, which nvcc builds")
    with Board(tmp_path_factory.mktemp("board"), server="dropbear", login="password") as board:
        yield board


@pytest.fixture
def remote(gpremote, gpu_board):
    gpremote.use(gpu_board)
    gpremote("deploy", "board")
    return gpremote


@pytest.fixture(params=find_cuptis(), ids=lambda path: Path(path).name if path else "default")
def cupti(request, gpu_board):
    return ["--cupti", gpu_board.share(request.param)] if request.param else []


@pytest.mark.parametrize("level", ["work", "all", "gpu"])
def test_known_answers(remote, cupti, level):
    run = remote.profile(*cupti, "--trace", level, PROGRAMS / "known_answers")
    assert run.stdout == b"done\n"
    report = run.report()
    known_answers.check(report, level)
    if cupti:
        assert report["processes"][0]["cupti_path"] == cupti[1]
    if level != "gpu":
        ranges = {row["name"]: (row["count"], row["kernels"]) for row in report["ranges"]}
        assert ranges == {
            "outer": (1, 100), "inner": (10, 100), "graphs": (1, 20), "threaded": (2, 30)}
        assert {"left", "right"} <= {thread["name"] for thread in report["threads"]}
        known_answers.check_trace(perfetto.read(run.export()))


def test_threads_are_named_without_nvtx(remote, cupti):
    report = remote.profile(*cupti, PROGRAMS / "scenarios", "threads").report()
    assert {"scenarios", "lasting", "brief"} <= {thread["name"] for thread in report["threads"]}


def test_kernel_times_agree_with_cuda_events(remote, cupti):
    run = remote.profile(*cupti, PROGRAMS / "timed_kernels")
    traced = {row["name"]: row["p50_ns"] for row in run.report()["kernels"]}
    timed = [line.split() for line in run.stdout.decode().splitlines()]
    assert len(timed) == 3
    for name, event_ns in timed:
        ratio = traced[f"void {name}()"] / float(event_ns)
        print(f"\n  {name}: traced / events = {ratio:.4f}", end="")
        assert ratio == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("scenario, kernels, copies", [
    ("copy-3d", 1000, 1000), ("fork-after-cuda", 20, 0), ("reset", 150, 0), ("many", 500000, 0)])
def test_every_kernel_is_kept_without_a_sync(remote, cupti, scenario, kernels, copies):
    report = remote.profile(*cupti, PROGRAMS / "scenarios", scenario).report()
    counts = report["counts"]
    assert (counts["kernels"], counts["linked_kernels"]) == (kernels, kernels)
    assert (counts["memcpys"], counts["unfinished_kernels"]) == (copies, 0)
    assert report["loss"]["events"] == 0


def test_many_starts_do_not_crash(remote, cupti):
    """A fault at start-up can be as rare as 1 start in 70: raise the number to hunt one."""
    starts = int(os.environ.get("GPREMOTE_TEST_STARTS", 12))
    script = f"seq {starts} | xargs -P 3 -I % ./known_answers"
    run = remote.profile(*cupti, "--push", PROGRAMS / "known_answers", "sh", "-c", script)
    assert run.report()["counts"]["linked_kernels"] == starts * 157


def test_forked_workers_keep_their_own_kernels(remote, cupti):
    report = remote.profile(*cupti, PROGRAMS / "scenarios", "fork-workers").report()
    assert report["counts"]["processes"] == 4
    assert {row["name"]: row["kernels"] for row in report["ranges"]} == {
        "w1": 10, "w2": 20, "w3": 30}
    assert len(report["gpus"]) == 1


def test_a_kernel_that_outlasts_the_exit_is_unfinished(remote):
    counts = remote.profile(PROGRAMS / "scenarios", "outlast-exit").report()["counts"]
    assert (counts["kernels"], counts["unfinished_kernels"]) == (10, 1)


def test_the_example_runs_on_the_gpu(remote):
    run = remote.profile(BUILD / "examples/pipeline")
    assert b"on the GPU, 20736000 bright pixels" in run.stdout
    assert run.report()["counts"]["linked_kernels"] == 120


@pytest.fixture(scope="module")
def torch_kernel_count(gpu_board):
    pytest.importorskip("torchvision")
    return int(subprocess.check_output([sys.executable, TESTS / "gpu/resnet.py", "--count"]))


def test_resnet_has_the_kernels_that_torch_profiler_counts(remote, cupti, torch_kernel_count):
    report = remote.profile(*cupti, "--push", TESTS / "gpu/resnet.py", "--no-push",
                            sys.executable, "resnet.py").report()
    (measured,) = [row for row in report["ranges"] if row["name"] == "measured"]
    print(f"\n  {measured['kernels']} kernels, torch.profiler {torch_kernel_count}", end="")
    assert measured["kernels"] == torch_kernel_count > 0
    assert report["counts"]["linked_kernels"] == report["counts"]["kernels"]
    assert report["loss"]["events"] == 0


@pytest.mark.parametrize("workload", overhead.WORKLOADS)
def test_overhead_is_measured_with_nothing_lost(remote, gpu_board, workload):
    """Prints the figures. Only the losses are asserted: speed is for a person to judge."""
    if workload == "resnet":
        pytest.importorskip("torchvision")
    nsys = shutil.which("nsys") or next(iter(glob.glob(f"{NSIGHT_TARGET}/nsys")), None)
    captures = overhead.compare(workload, remote, nsys, map(gpu_board.share, find_cuptis()[1:]))
    for capture in captures:
        report = remote.report(capture)
        assert report["loss"]["events"] == 0
        assert report["counts"]["kernels"] > 0
        size = capture.stat().st_size / report["counts"]["kernels"]
        print(f"  {capture.stem}: {size:.1f} bytes a kernel")
