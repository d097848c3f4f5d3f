// Awkward but ordinary uses of CUDA. The argument names one; test_gpu.py has their answers.
#include <cstring>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "check.cuh"
#include "spin.cuh"

static void queue_kernels(int count)
{
    for (int i = 0; i < count; i++)
        spin<100><<<1, 1>>>();
}

static void copy_3d_without_sync()
{
    cudaPitchedPtr from = {};
    cudaPitchedPtr to = {};
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(64, 8, 8);
    CHECK(cudaMalloc3D(&from, copy.extent));
    CHECK(cudaMalloc3D(&to, copy.extent));
    copy.srcPtr = from;
    copy.dstPtr = to;
    copy.kind = cudaMemcpyDeviceToDevice;
    for (int i = 0; i < 1000; i++) {
        CHECK(cudaMemcpy3DAsync(&copy));
        queue_kernels(1);
    }
}

// Children forked before CUDA starts use the same correlation ids as each other.
static void fork_workers()
{
    nvtxMarkA("before the fork");
    for (int worker = 1; worker <= 3; worker++) {
        if (fork() == 0) {
            const char name[] = {'w', static_cast<char>('0' + worker), 0};
            nvtxRangePushA(name);
            queue_kernels(10 * worker);
            nvtxRangePop();
            exit(0);
        }
    }
    while (wait(nullptr) > 0)
        continue;
}

static void fork_after_cuda()
{
    queue_kernels(10);
    if (fork() == 0)
        exit(0);
    wait(nullptr);
    queue_kernels(10);
}

static void reset_device()
{
    queue_kernels(100);
    CHECK(cudaDeviceReset());
    queue_kernels(50);
}

static void outlast_exit()
{
    queue_kernels(10);
    spin<60000000><<<1, 1>>>();
}

// Neither uses NVTX. One is gone at once but has a stream; the other has none but stays a while.
static void name_threads()
{
    queue_kernels(1);
    std::thread([] {
        pthread_setname_np(pthread_self(), "lasting");
        queue_kernels(1);
        usleep(500000);
    }).join();
    std::thread([] {
        pthread_setname_np(pthread_self(), "brief");
        cudaStream_t stream = nullptr;
        CHECK(cudaStreamCreate(&stream));
        spin<100><<<1, 1, 0, stream>>>();
    }).join();
}

static void launch_many()
{
    for (int i = 0; i < 500000; i++)
        spin<0><<<1, 1>>>();
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*run)();
    } scenarios[] = {{"copy-3d", copy_3d_without_sync},
                     {"fork-workers", fork_workers},
                     {"fork-after-cuda", fork_after_cuda},
                     {"reset", reset_device},
                     {"outlast-exit", outlast_exit},
                     {"many", launch_many},
                     {"threads", name_threads}};
    for (const auto &scenario : scenarios) {
        if (argc == 2 && strcmp(argv[1], scenario.name) == 0) {
            scenario.run();
            return 0;
        }
    }
    return 2;
}
