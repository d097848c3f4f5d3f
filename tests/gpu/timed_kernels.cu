// Times kernels with CUDA events, and prints each one's name and median in nanoseconds.
#include <algorithm>
#include <vector>

#include "check.cuh"
#include "spin.cuh"

template <long long Microseconds> static void measure()
{
    cudaEvent_t before = nullptr;
    cudaEvent_t after = nullptr;
    CHECK(cudaEventCreate(&before));
    CHECK(cudaEventCreate(&after));
    std::vector<float> milliseconds(21);
    for (float &elapsed : milliseconds) {
        // A busy GPU keeps the time of the launch itself out from between the events.
        spin<500><<<1, 1>>>();
        CHECK(cudaEventRecord(before));
        spin<Microseconds><<<1, 1>>>();
        CHECK(cudaEventRecord(after));
        CHECK(cudaEventSynchronize(after));
        CHECK(cudaEventElapsedTime(&elapsed, before, after));
    }
    std::sort(milliseconds.begin(), milliseconds.end());
    printf("spin<%lldll> %.0f\n", Microseconds, milliseconds[milliseconds.size() / 2] * 1e6);
}

int main()
{
    measure<1000>();
    measure<3000>();
    measure<20000>();
    return 0;
}
