/* The names of the CUDA errors that an app is likely to meet. */
#ifndef HOST_ANALYSIS_CUDA_ERRORS_H
#define HOST_ANALYSIS_CUDA_ERRORS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/bytes.h"

/* X(code, the runtime's name, the driver's name). They have shared their codes since CUDA 10.1. */
#define CUDA_ERRORS(X)                                                               \
    X(1, cudaErrorInvalidValue, CUDA_ERROR_INVALID_VALUE)                            \
    X(2, cudaErrorMemoryAllocation, CUDA_ERROR_OUT_OF_MEMORY)                        \
    X(3, cudaErrorInitializationError, CUDA_ERROR_NOT_INITIALIZED)                   \
    X(4, cudaErrorCudartUnloading, CUDA_ERROR_DEINITIALIZED)                         \
    X(100, cudaErrorNoDevice, CUDA_ERROR_NO_DEVICE)                                  \
    X(101, cudaErrorInvalidDevice, CUDA_ERROR_INVALID_DEVICE)                        \
    X(200, cudaErrorInvalidKernelImage, CUDA_ERROR_INVALID_IMAGE)                    \
    X(201, cudaErrorDeviceUninitialized, CUDA_ERROR_INVALID_CONTEXT)                 \
    X(209, cudaErrorNoKernelImageForDevice, CUDA_ERROR_NO_BINARY_FOR_GPU)            \
    X(214, cudaErrorECCUncorrectable, CUDA_ERROR_ECC_UNCORRECTABLE)                  \
    X(218, cudaErrorInvalidPtx, CUDA_ERROR_INVALID_PTX)                              \
    X(304, cudaErrorOperatingSystem, CUDA_ERROR_OPERATING_SYSTEM)                    \
    X(400, cudaErrorInvalidResourceHandle, CUDA_ERROR_INVALID_HANDLE)                \
    X(500, cudaErrorSymbolNotFound, CUDA_ERROR_NOT_FOUND)                            \
    X(600, cudaErrorNotReady, CUDA_ERROR_NOT_READY)                                  \
    X(700, cudaErrorIllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS)                      \
    X(701, cudaErrorLaunchOutOfResources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)        \
    X(702, cudaErrorLaunchTimeout, CUDA_ERROR_LAUNCH_TIMEOUT)                        \
    X(709, cudaErrorContextIsDestroyed, CUDA_ERROR_CONTEXT_IS_DESTROYED)             \
    X(710, cudaErrorAssert, CUDA_ERROR_ASSERT)                                       \
    X(715, cudaErrorIllegalInstruction, CUDA_ERROR_ILLEGAL_INSTRUCTION)              \
    X(716, cudaErrorMisalignedAddress, CUDA_ERROR_MISALIGNED_ADDRESS)                \
    X(719, cudaErrorLaunchFailure, CUDA_ERROR_LAUNCH_FAILED)                         \
    X(800, cudaErrorNotPermitted, CUDA_ERROR_NOT_PERMITTED)                          \
    X(801, cudaErrorNotSupported, CUDA_ERROR_NOT_SUPPORTED)                          \
    X(900, cudaErrorStreamCaptureUnsupported, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) \
    X(901, cudaErrorStreamCaptureInvalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED) \
    X(999, cudaErrorUnknown, CUDA_ERROR_UNKNOWN)

/* X(code, name) */
#define CUDA_RUNTIME_ONLY_ERRORS(X)        \
    X(9, cudaErrorInvalidConfiguration)    \
    X(12, cudaErrorInvalidPitchValue)      \
    X(13, cudaErrorInvalidSymbol)          \
    X(21, cudaErrorInvalidMemcpyDirection) \
    X(35, cudaErrorInsufficientDriver)     \
    X(98, cudaErrorInvalidDeviceFunction)

/* "Not ready" is only a query's way of saying no. */
static inline bool cuda_result_is_error(uint64_t result)
{
    return result != 0 && result != 600;
}

/* As the API of `call_name` spells it; NULL for a code that is not listed. */
const char *cuda_error_name(uint64_t code, struct bytes call_name);

#endif
