"""Runs ResNet-18 in the NVTX range "measured". With --count, torch.profiler counts its kernels."""

import sys

import torch
import torchvision

model = torchvision.models.resnet18().cuda().eval()
image = torch.randn(1, 3, 224, 224, device="cuda")


def infer():
    with torch.no_grad():
        for _ in range(20):
            model(image)
    torch.cuda.synchronize()


infer()
if "--count" in sys.argv:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        infer()
    on_gpu = [e for e in profile.events() if e.device_type == torch.autograd.DeviceType.CUDA]
    print(sum(not e.name.startswith(("Memcpy", "Memset")) for e in on_gpu))
else:
    with torch.cuda.nvtx.range("measured"):
        infer()
