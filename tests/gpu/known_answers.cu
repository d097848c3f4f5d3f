// A program whose trace is known in advance; support/known_answers.py lists what it must hold.
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <thread>
#include <vector>

#include "check.cuh"

namespace demo
{
template <typename T> __global__ void scale(T *data, T factor)
{
    __shared__ T tile[64];
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[31 - threadIdx.x] * factor;
}
} // namespace demo

__global__ void in_graph(float *data)
{
    data[threadIdx.x] += 1;
}

__global__ void from_thread(float *data)
{
    data[threadIdx.x] += 2;
}

static const char driver_ptx[] = ".version 6.0\n.target sm_50\n.address_size 64\n"
                                 ".visible .entry from_driver() { ret; }\n";

static const size_t MIB = 1 << 20;

static void launch_kernels(float *device, cudaStream_t stream)
{
    nvtxRangePushA("outer");
    for (int i = 0; i < 10; i++) {
        nvtxRangePushA("inner");
        for (int j = 0; j < 10; j++)
            demo::scale<<<dim3(4, 2, 1), dim3(32, 2, 1), 1024, stream>>>(device, 1.0F);
        nvtxRangePop();
    }
    nvtxRangePop();
    CHECK(cudaStreamSynchronize(stream));
}

static void copy_linear(float *device, cudaStream_t stream)
{
    std::vector<char> pageable(MIB);
    void *pinned = nullptr;
    CHECK(cudaMallocHost(&pinned, 2 * MIB));
    CHECK(cudaMemcpy(device, pageable.data(), MIB, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpyAsync(device, pinned, 2 * MIB, cudaMemcpyHostToDevice, stream));
    CHECK(cudaMemcpyAsync(pinned, device, MIB / 2, cudaMemcpyDeviceToHost, stream));
    CHECK(cudaMemcpyAsync(device + MIB / 2, device, MIB / 4, cudaMemcpyDeviceToDevice, stream));
    CHECK(cudaMemsetAsync(device, 7, 4096, stream));
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaMemset(device, 0, MIB));
    CHECK(cudaFreeHost(pinned));
}

static void copy_arrays(float *device)
{
    const size_t row = 256;
    std::vector<char> host(row * 64);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaArray_t first = nullptr;
    cudaArray_t second = nullptr;
    CHECK(cudaMallocArray(&first, &format, 64, 64));
    CHECK(cudaMallocArray(&second, &format, 64, 64));
    CHECK(cudaMemcpy2DToArray(first, 0, 0, host.data(), row, row, 64, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy2DArrayToArray(second, 0, 0, first, 0, 0, row, 32));
    CHECK(cudaMemcpy2DFromArray(device, row, second, 0, 0, row, 16, cudaMemcpyDeviceToDevice));
    CHECK(cudaMemcpy2DToArray(first, 0, 0, device, row, row, 8, cudaMemcpyDeviceToDevice));
    CHECK(cudaMemcpy2DFromArray(host.data(), row, first, 0, 0, row, 4, cudaMemcpyDeviceToHost));
    CHECK(cudaFreeArray(first));
    CHECK(cudaFreeArray(second));
}

static void replay_graph(float *device, cudaStream_t stream)
{
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 4; i++)
        in_graph<<<1, 32, 0, stream>>>(device);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    nvtxRangeId_t range = nvtxRangeStartA("graphs");
    for (int i = 0; i < 5; i++)
        CHECK(cudaGraphLaunch(executable, stream));
    nvtxRangeEnd(range);

    cudaEvent_t done = nullptr;
    CHECK(cudaEventCreate(&done));
    CHECK(cudaEventRecord(done, stream));
    CHECK(cudaEventSynchronize(done));
}

static void launch_through_driver()
{
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    CHECK(cuModuleLoadData(&module, driver_ptx));
    CHECK(cuModuleGetFunction(&function, module, "from_driver"));
    for (int i = 0; i < 7; i++)
        CHECK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
}

static void launch_from_thread(const char *name, float *device)
{
    pthread_setname_np(pthread_self(), name);
    nvtxRangePushA("threaded");
    for (int i = 0; i < 15; i++)
        from_thread<<<1, 32, 0, cudaStreamPerThread>>>(device);
    nvtxRangePop();
    CHECK(cudaStreamSynchronize(cudaStreamPerThread));
}

int main()
{
    float *device = nullptr;
    cudaStream_t stream = nullptr;
    CHECK(cudaMalloc(&device, 4 * MIB));
    CHECK(cudaStreamCreate(&stream));

    launch_kernels(device, stream);
    copy_linear(device, stream);
    copy_arrays(device);
    replay_graph(device, stream);
    launch_through_driver();
    std::thread left(launch_from_thread, "left", device);
    std::thread right(launch_from_thread, "right", device);
    left.join();
    right.join();

    void *too_large = nullptr;
    if (cudaMalloc(&too_large, MIB * MIB * 16) != cudaErrorMemoryAllocation)
        return 1;
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaFree(device));
    puts("done");
    return 0;
}
