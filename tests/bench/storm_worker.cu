// Benchmark worker: for each input line, launches a block of empty kernels and prints its
// nanoseconds.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <sched.h>

#include "../gpu/check.cuh"

__global__ void nothing()
{
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: storm_worker CORE\n", stderr);
        return 2;
    }
    CHECK(cudaFree(nullptr));
    // Pinned after CUDA starts, so that the profilers' own threads stay free to run elsewhere.
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(atoi(argv[1]), &core);
    CHECK(sched_setaffinity(0, sizeof core, &core));

    char line[16];
    while (fgets(line, sizeof line, stdin)) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < 5000; i++)
            nothing<<<1, 1>>>();
        CHECK(cudaDeviceSynchronize());
        std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;
        printf("block %lld\n", static_cast<long long>(elapsed.count()));
        fflush(stdout);
    }
    return 0;
}
