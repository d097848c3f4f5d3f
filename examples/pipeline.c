/*
 * A small camera pipeline: each frame is made on the CPU, brightened and thresholded on the GPU,
 * and its bright pixels are counted. It opens the driver at run time, so it builds without the CUDA
 * Toolkit, and where there is no GPU it does all the work on the CPU.
 */
#include <stdbool.h>
#include <stdio.h>

#include "nvtx_ranges.h"

enum {
    FRAMES = 60,
    PIXELS = 1280 * 720,
    BLOCK = 256,
    BRIGHT = 200,
};

/* Each kernel changes one pixel of its only argument in each thread. */
#define PIXEL_KERNEL(name, change)                                                         \
    ".visible .entry " name "(.param .u64 image) {\n"                                      \
    "  .reg .u32 block, size, thread, value; .reg .u64 pixel, offset;\n"                   \
    "  mov.u32 block, %ctaid.x; mov.u32 size, %ntid.x; mov.u32 thread, %tid.x;\n"          \
    "  mad.lo.u32 thread, block, size, thread; cvt.u64.u32 offset, thread;\n"              \
    "  ld.param.u64 pixel, [image]; add.u64 pixel, pixel, offset; ld.u8 value, [pixel];\n" \
    "  " change " st.u8 [pixel], value; ret;\n"                                            \
    "}\n"

static const char kernels_ptx[] = ".version 6.0\n.target sm_50\n.address_size 64\n" //
    PIXEL_KERNEL("brighten", "add.u32 value, value, 40; min.u32 value, value, 255;")
        PIXEL_KERNEL("threshold", "set.ge.u32.u32 value, value, 200;");

static struct {
    int (*upload)(uint64_t, const void *, size_t);
    int (*download)(void *, uint64_t, size_t);
    int (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                  void *, void **, void **);
    void *kernels[2];
    uint64_t image;
} gpu;

static bool open_gpu(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver)
        return false;
    int (*initialise)(unsigned) = dlsym(driver, "cuInit");
    int (*retain_context)(void **, int) = dlsym(driver, "cuDevicePrimaryCtxRetain");
    int (*use_context)(void *) = dlsym(driver, "cuCtxSetCurrent");
    int (*load_module)(void **, const void *) = dlsym(driver, "cuModuleLoadData");
    int (*find_kernel)(void **, void *, const char *) = dlsym(driver, "cuModuleGetFunction");
    int (*allocate)(uint64_t *, size_t) = dlsym(driver, "cuMemAlloc_v2");
    gpu.upload = dlsym(driver, "cuMemcpyHtoD_v2");
    gpu.download = dlsym(driver, "cuMemcpyDtoH_v2");
    gpu.launch = dlsym(driver, "cuLaunchKernel");

    void *context = NULL;
    void *module = NULL;
    return initialise(0) == 0 && retain_context(&context, 0) == 0 && use_context(context) == 0 &&
           load_module(&module, kernels_ptx) == 0 &&
           find_kernel(&gpu.kernels[0], module, "brighten") == 0 &&
           find_kernel(&gpu.kernels[1], module, "threshold") == 0 &&
           allocate(&gpu.image, PIXELS) == 0;
}

static bool filter_on_gpu(uint8_t *image)
{
    bool ok = gpu.upload(gpu.image, image, PIXELS) == 0;
    for (int i = 0; ok && i < 2; i++)
        ok = gpu.launch(gpu.kernels[i], PIXELS / BLOCK, 1, 1, BLOCK, 1, 1, 0, NULL,
                        (void *[]){&gpu.image}, NULL) == 0;
    return ok && gpu.download(image, gpu.image, PIXELS) == 0;
}

static bool filter_on_cpu(uint8_t *image)
{
    for (size_t i = 0; i < PIXELS; i++)
        image[i] = image[i] + 40 >= BRIGHT ? 255 : 0;
    return true;
}

int main(void)
{
    static uint8_t image[PIXELS];
    nvtx_connect();
    bool has_gpu = open_gpu();
    size_t bright_pixels = 0;
    for (size_t frame = 0; frame < FRAMES; frame++) {
        range_push("frame");
        range_push("capture");
        for (size_t i = 0; i < PIXELS; i++)
            image[i] = (uint8_t)(i + frame);
        range_pop();

        range_push("filter");
        bool filtered = has_gpu ? filter_on_gpu(image) : filter_on_cpu(image);
        range_pop();
        if (!filtered) {
            fputs("pipeline: a CUDA call failed\n", stderr);
            return 1;
        }

        range_push("count");
        for (size_t i = 0; i < PIXELS; i++)
            bright_pixels += image[i] != 0;
        range_pop();
        range_pop();
    }
    printf("pipeline: %d frames on the %s, %zu bright pixels\n", FRAMES, has_gpu ? "GPU" : "CPU",
           bright_pixels);
    return 0;
}
