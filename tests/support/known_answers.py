"""What a trace of gpu/known_answers.cu must hold, worked out from its source."""

from support.runner import source

MIB = 1 << 20
SCALE = "void demo::scale<float>(float*, float)"
KERNELS = {SCALE: 100, "in_graph(float*)": 20, "from_thread(float*)": 30, "from_driver": 7}
COPIES = {
    ("HtoD", "pageable", "device"): MIB,
    ("HtoD", "pinned", "device"): 2 * MIB,
    ("DtoH", "device", "pinned"): MIB // 2,
    ("DtoD", "device", "device"): MIB // 4,
    ("HtoA", "pageable", "array"): 256 * 64,
    ("AtoA", "array", "array"): 256 * 32,
    ("AtoD", "array", "device"): 256 * 16,
    ("DtoA", "device", "array"): 256 * 8,
    ("AtoH", "array", "pageable"): 256 * 4,
}
# The four launches that were captured into the graph are calls too.
WORK_CALLS = {
    "cudaLaunchKernel": 134, "cudaGraphLaunch": 5, "cuLaunchKernel": 7, "cudaMemcpy": 1,
    "cudaMemcpyAsync": 3, "cudaMemcpy2DToArray": 2, "cudaMemcpy2DFromArray": 2,
    "cudaMemcpy2DArrayToArray": 1, "cudaMemset": 1, "cudaMemsetAsync": 1, "cudaMalloc": 2,
    "cudaMallocHost": 1, "cudaMallocArray": 2, "cudaFree": 1, "cudaFreeHost": 1, "cudaFreeArray": 2,
    "cudaStreamSynchronize": 4, "cudaEventRecord": 1, "cudaEventSynchronize": 1,
    "cudaDeviceSynchronize": 1,
}
SYNCS = {"stream": 4, "event": 1, "device": 1}


def check_gpu_work(report):
    assert {row["name"]: row["count"] for row in report["kernels"]} == KERNELS
    (launch,) = [row["first_launch"] for row in report["kernels"] if row["name"] == SCALE]
    assert (launch["grid"], launch["block"]) == ([4, 2, 1], [32, 2, 1])
    assert (launch["static_shared_bytes"], launch["dynamic_shared_bytes"]) == (256, 1024)
    assert 4 <= launch["registers"] <= 32 and launch["stream"] > 0
    assert {(row["direction"], row["source_memory"], row["target_memory"]): row["bytes"]
            for row in report["memcpys"]} == COPIES
    assert [(row["count"], row["bytes"]) for row in report["memsets"]] == [(2, MIB + 4096)]

    (gpu,) = report["gpus"]
    assert gpu["name"] and gpu["multiprocessors"] > 0 and gpu["memory_bytes"] > 1000 * MIB
    work = report["kernels"] + report["memcpys"] + report["memsets"]
    assert 0 < gpu["busy_ns"] <= sum(row["total_ns"] for row in work)
    assert gpu["in_use_ns"] < report["duration_ns"] < 100e9


def check_calls(report, level):
    calls = {row["name"]: row["count"] for row in report["api_calls"]}
    if level == "work":
        assert calls == WORK_CALLS
    else:
        assert WORK_CALLS.items() <= calls.items() and calls["cudaStreamCreate"] == 1
    assert {row["type"]: row["count"] for row in report["syncs"]} == SYNCS
    (malloc,) = [row for row in report["api_calls"] if row["name"] == "cudaMalloc"]
    assert (malloc["errors"], malloc["first_error_name"]) == (1, "cudaErrorMemoryAllocation")
    counts = report["counts"]
    assert (counts["allocations"], counts["releases"]) == (4, 4)
    assert counts["allocated_bytes"] == 6 * MIB + 2 * 256 * 64


def check(report, level, graph_kernels=20):
    assert report["complete"] and report["loss"]["events"] == 0
    assert source(report, "cuda")["state"] == "ok", source(report, "cuda")
    counts = report["counts"]
    assert (counts["kernels"], counts["memcpys"], counts["memsets"]) == (157, 9, 2)
    assert (counts["unfinished_kernels"], counts["graph_kernels"]) == (0, graph_kernels)
    assert counts["linked_kernels"] == (0 if level == "gpu" else 157)
    check_gpu_work(report)
    if level == "gpu":
        assert counts["api_calls"] == 0 and counts["allocations"] is None
    else:
        check_calls(report, level)


def check_trace(trace):
    assert len(trace.of("kernel")) == 157
    assert len(trace.arrows) == 157 + 9 + 2
    for call, work in trace.arrows:
        assert call.args["correlation"] == work.args["correlation"]
        assert call.name in WORK_CALLS and call.start <= work.start
    assert sum(call.name == "cudaGraphLaunch" for call, _ in trace.arrows) == 20
