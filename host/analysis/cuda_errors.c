#include "host/analysis/cuda_errors.h"

#include "base/alloc.h"

#define SHARED(code, runtime, driver) {code, #runtime, #driver},
#define RUNTIME_ONLY(code, runtime) {code, #runtime, NULL},

static const struct {
    uint64_t code;
    const char *runtime_name;
    const char *driver_name;
} errors[] = {CUDA_ERRORS(SHARED) CUDA_RUNTIME_ONLY_ERRORS(RUNTIME_ONLY)};

const char *cuda_error_name(uint64_t code, struct bytes call_name)
{
    bool is_runtime = call_name.size >= 4 && memcmp(call_name.data, "cuda", 4) == 0;
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (errors[i].code == code)
            return is_runtime ? errors[i].runtime_name : errors[i].driver_name;
    return NULL;
}
