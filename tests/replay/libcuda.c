/* A test driver. It loads the tracer as the real one does, then has the test libcupti play. */
#include <dlfcn.h>
#include <stdlib.h>

#include "agent/tracer/cupti_abi.h"

#pragma GCC visibility push(default)
#define DECLARE(name, parameters) unsigned name parameters;
DRIVER_FUNCTIONS(DECLARE)
unsigned cuInit(unsigned flags);
#pragma GCC visibility pop

unsigned cuInit(unsigned flags)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *tracer = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*inject)(void) = tracer ? dlsym(tracer, "InitializeInjection") : NULL;
    if (inject)
        inject();
    void (*play)(void) = dlsym(RTLD_DEFAULT, "replay_play");
    if (play)
        play();
    return flags;
}

unsigned cuDriverGetVersion(int *version)
{
    const char *chosen = getenv("REPLAY_DRIVER_VERSION");
    *version = chosen ? (int)strtol(chosen, NULL, 10) : 13000;
    return 0;
}

unsigned cuCtxSetCurrent(CUcontext context)
{
    return context == NULL;
}

unsigned cuCtxSynchronize(void)
{
    void (*finish)(void) = dlsym(RTLD_DEFAULT, "replay_finish_gpu_work");
    if (finish)
        finish();
    return 0;
}
