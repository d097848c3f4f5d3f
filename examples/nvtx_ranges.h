/*
 * NVTX's push and pop for a machine without NVIDIA's headers, connected to the profiler in the same
 * way. Your own programs should include <nvtx3/nvToolsExt.h> instead.
 */
#ifndef EXAMPLES_NVTX_RANGES_H
#define EXAMPLES_NVTX_RANGES_H

#include <dlfcn.h>
#include <stdlib.h>

#include "../agent/tracer/nvtx_abi.h"

static nvtx_function nvtx_push_function;
static nvtx_function nvtx_pop_function;

static int nvtx_module_table(int module, nvtx_function ***slots, unsigned *slot_count)
{
    static nvtx_function *core[NVTX_CORE_SLOT_COUNT] = {
        [NVTX_SLOT_PUSH_A] = &nvtx_push_function, [NVTX_SLOT_POP] = &nvtx_pop_function};
    *slots = core;
    *slot_count = NVTX_CORE_SLOT_COUNT;
    return module == NVTX_MODULE_CORE;
}

static const void *nvtx_export_table(uint32_t table)
{
    static const struct nvtx_callbacks callbacks = {sizeof callbacks, nvtx_module_table};
    return table == NVTX_TABLE_CALLBACKS ? &callbacks : NULL;
}

static inline void nvtx_connect(void)
{
    const char *path = getenv("NVTX_INJECTION64_PATH");
    void *profiler = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialize)(nvtx_export_table_getter *) =
        profiler ? dlsym(profiler, "InitializeInjectionNvtx2") : NULL;
    if (initialize)
        initialize(nvtx_export_table);
}

static inline void range_push(const char *name)
{
    if (nvtx_push_function)
        ((int (*)(const char *))nvtx_push_function)(name);
}

static inline void range_pop(void)
{
    if (nvtx_pop_function)
        ((int (*)(void))nvtx_pop_function)();
}

#endif
