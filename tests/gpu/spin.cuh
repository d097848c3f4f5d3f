#pragma once

// Keeps the GPU busy for a set time. Each value of the parameter is a kernel with its own name.
template <long long Microseconds> __global__ void spin()
{
    long long start = 0;
    long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < Microseconds * 1000);
}
