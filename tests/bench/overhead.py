"""Measures overhead by turn-taking. tests/gpu/run calls it.

Back-to-back runs drift too much to compare. So one long-lived worker runs under each profiler, all
pinned to one core; they take turns at short blocks in shuffled order, and each one's figure is the
median of its ratios to the untraced worker in the same round. A second untraced one is the control.
"""

import contextlib
import os
import random
import statistics
import subprocess
import sys
from pathlib import Path

from support.paths import BUILD, TESTS

ROUNDS = int(os.environ.get("GPREMOTE_BENCH_ROUNDS", 150))
WARMUP_ROUNDS = 5
WORKLOADS = {
    "resnet": ([sys.executable], TESTS / "bench/resnet_worker.py"),
    "storm": ([], BUILD / "tests/storm_worker"),
}


def run_block(worker):
    with contextlib.suppress(BrokenPipeError):
        worker.stdin.write("\n")
        worker.stdin.flush()
    for line in worker.stdout:
        if line.startswith("block "):
            return int(line.split()[1])
    raise RuntimeError(f"{worker.args} stopped with status {worker.wait()}; see its .log")


def start_worker(name, command, gpremote):
    with open(gpremote.directory / f"{name}.log", "w") as log:
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log,
                                text=True, cwd=gpremote.directory, env=gpremote.environment)


def take_turns(commands, gpremote):
    """Returns the untraced block's median in nanoseconds, and each worker's ratios to it."""
    workers = {name: start_worker(name, command, gpremote) for name, command in commands.items()}
    shuffler = random.Random(1)
    try:
        rounds = [
            {name: run_block(workers[name]) for name in shuffler.sample([*workers], len(workers))}
            for _ in range(WARMUP_ROUNDS + ROUNDS)][WARMUP_ROUNDS:]
    finally:
        for worker in workers.values():
            with contextlib.suppress(BrokenPipeError):
                worker.stdin.close()
        for worker in workers.values():
            worker.wait()
    ratios = {name: [times[name] / times["untraced"] for times in rounds] for name in workers}
    return statistics.median(times["untraced"] for times in rounds), ratios


def compare(workload, gpremote, nsys, old_cuptis):
    """Prints a table, and returns the captures that gpremote's workers left."""
    interpreter, program = WORKLOADS[workload]
    core = str(max(os.sched_getaffinity(0)))
    plain = [*interpreter, program, core]
    pushed = ["--push", program, "--no-push", *interpreter, f"./{program.name}", core]
    variants = {f"gpremote-{level}": ["--trace", level] for level in ("gpu", "work", "all")}
    variants.update({f"gpremote-work-{Path(path).name}": ["--cupti", path] for path in old_cuptis})

    commands = {"untraced": plain, "control": plain}
    for name, options in variants.items():
        commands[name] = gpremote.command("profile", "-o", f"{name}.gpr", *options, *pushed)
    if nsys:
        commands["nsys"] = [nsys, "profile", "-t", "cuda,nvtx", "-s", "none", "--cpuctxsw=none",
                            *plain]
    block_ns, ratios = take_turns(commands, gpremote)

    print(f"\n  {workload}: time against untraced; {ROUNDS} blocks of {block_ns / 1e6:.1f} ms")
    for name, values in ratios.items():
        low, median, high = statistics.quantiles(values, n=4)
        print(f"  {name:34} {median:.3f}  (quartiles {low:.3f} to {high:.3f})")
    if not nsys:
        print("  nsys was not found")
    return [gpremote.directory / f"{name}.gpr" for name in variants]
