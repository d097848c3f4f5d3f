/* Compiled, never linked: fails the build if our error codes differ from NVIDIA's headers. */
#include <cuda.h>
#include <driver_types.h>

#include "host/analysis/cuda_errors.h"

#define CHECK_ONE(code, name) _Static_assert((code) == (name), #name);
#define CHECK_BOTH(code, runtime, driver) CHECK_ONE(code, runtime) CHECK_ONE(code, driver)

CUDA_ERRORS(CHECK_BOTH)
CUDA_RUNTIME_ONLY_ERRORS(CHECK_ONE)
