"""Benchmark worker: for each input line, runs a block of ResNet-18 and prints its nanoseconds."""

import os
import sys
import time

import torch
import torchvision

model = torchvision.models.resnet18().cuda().eval()
image = torch.randn(1, 3, 224, 224, device="cuda")

with torch.no_grad():
    model(image)
    # Pinned after CUDA starts, so that the profilers' own threads stay free to run elsewhere.
    os.sched_setaffinity(0, {int(sys.argv[1])})
    for _ in sys.stdin:
        start = time.perf_counter_ns()
        for _ in range(10):
            model(image)
        torch.cuda.synchronize()
        print("block", time.perf_counter_ns() - start, flush=True)
