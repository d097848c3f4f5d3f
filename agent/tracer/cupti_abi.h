/*
 * The part of CUPTI 10.2 to 13 that we use, so that building needs no CUDA Toolkit. abi_check.c
 * compares it with NVIDIA's headers. Records only ever grow at their ends: each struct stops at
 * the last field that we read, and a shorter record is padded with zeros.
 */
#ifndef AGENT_TRACER_CUPTI_ABI_H
#define AGENT_TRACER_CUPTI_ABI_H

#include <stddef.h>
#include <stdint.h>

enum activity_kind {
    ACTIVITY_COPY = 1,
    ACTIVITY_MEMSET = 2,
    ACTIVITY_DRIVER_CALL = 4,
    ACTIVITY_RUNTIME_CALL = 5,
    ACTIVITY_DEVICE = 8,
    ACTIVITY_KERNEL = 10,
    ACTIVITY_PEER_COPY = 22,
    ACTIVITY_SYNC = 38,
    ACTIVITY_MEMORY_LIFETIME = 45,
    ACTIVITY_MEMORY_OPERATION = 49, /* from 11.2 */
};

enum callback_domain {
    DOMAIN_DRIVER = 1,
    DOMAIN_RUNTIME = 2,
    DOMAIN_RESOURCE = 3,
};

enum {
    RESULT_NO_MORE = 12, /* also 10.2's answer to a second subscriber */
    RESULT_NO_PRIVILEGE = 35,
    RESULT_ALREADY_SUBSCRIBED = 39,
    CALL_ENTERED = 0,
    CALLBACK_CONTEXT_CREATED = 1,
    CALLBACK_CONTEXT_ENDING = 2,
    CALLBACK_STREAM_CREATED = 3,
    FLUSH_FORCED = 1,
    THREAD_IDS_FROM_KERNEL = 1,
    ATTRIBUTE_BUFFERS_ARE_ZEROED = 5,
    COPY_IS_ASYNC = 1,
    OPERATION_RELEASE = 2,
};

struct activity_kernel {
    uint32_t kind;
    uint16_t unused_1;
    uint16_t registers;
    uint32_t unused_2[2];
    uint64_t start, end;
    uint64_t unused_3;
    uint32_t device, context, stream;
    uint32_t grid_x, grid_y, grid_z, block_x, block_y, block_z;
    uint32_t static_shared_bytes, dynamic_shared_bytes;
    uint32_t unused_4[2];
    uint32_t correlation;
    uint64_t unused_5;
    const char *name;
    uint64_t unused_6[4];
    uint64_t graph_node; /* from 11.0 */
    uint32_t unused_7;
    uint32_t graph;
};

/* What follows the first 8 bytes of every copy and memset. */
struct activity_transfer {
    uint64_t bytes, start, end;
    uint32_t device, context, stream;
} __attribute__((packed, aligned(4)));

struct activity_copy {
    uint32_t kind;
    uint8_t direction, source_memory, target_memory, flags;
    struct activity_transfer transfer;
    union {
        struct {
            uint32_t correlation;
            uint32_t unused[4];
            uint64_t graph_node; /* from 11.0 */
            uint32_t graph;
        } __attribute__((packed)) local;
        struct {
            uint32_t source_device, unused_1, target_device, unused_2;
            uint32_t correlation;
            uint64_t unused_3;
            uint64_t graph_node; /* from 11.0 */
            uint32_t graph;
        } __attribute__((packed)) peer;
    };
};

struct activity_memset {
    uint32_t kind;
    uint32_t value;
    struct activity_transfer transfer;
    uint32_t correlation;
    uint16_t unused_1;
    uint16_t memory;
    uint32_t unused_2[3];
    uint64_t graph_node; /* from 11.0 */
    uint32_t graph;
};

struct activity_call {
    uint32_t kind;
    uint32_t id;
    uint64_t start, end;
    uint32_t unused;
    uint32_t thread, correlation, result;
};

struct activity_sync {
    uint32_t kind;
    uint32_t type;
    uint64_t start, end;
    uint32_t correlation;
    uint32_t unused;
    uint32_t stream; /* UINT32_MAX for none */
};

struct activity_memory_lifetime {
    uint32_t kind;
    uint32_t memory;
    uint64_t address, bytes, start, end;
    uint32_t unused[5];
    uint32_t device;
};

struct activity_memory_operation {
    uint32_t kind;
    uint32_t operation, memory, correlation;
    uint64_t address, bytes, time;
    uint32_t unused[3];
    uint32_t device;
};

struct activity_device {
    uint32_t kind;
    uint32_t unused_1[3];
    uint64_t memory_bytes;
    uint32_t unused_2[3];
    uint32_t clock_khz;
    uint32_t unused_3;
    uint32_t multiprocessors;
    uint32_t unused_4[14];
    uint32_t capability_major, capability_minor, id;
    uint32_t unused_5;
    uint8_t uuid[16];
    const char *name;
};

union activity {
    uint32_t kind;
    struct activity_kernel kernel;
    struct activity_copy copy;
    struct activity_memset memset;
    struct activity_call call;
    struct activity_sync sync;
    struct activity_memory_lifetime lifetime;
    struct activity_memory_operation operation;
    struct activity_device device;
};

struct callback_data {
    uint32_t site;
    const void *unused_1[2];
    const uint32_t *result;
    const void *unused_2[4];
    uint32_t correlation;
};

struct resource_data {
    void *context;
};

/* With NVIDIA's headers at hand these are their types, so that the prototypes can be compared. */
#ifndef CUPTI_API_VERSION
typedef unsigned CUptiResult;
typedef struct CUctx_st *CUcontext;
typedef struct CUpti_Subscriber_st *CUpti_SubscriberHandle;
typedef struct CUpti_Activity CUpti_Activity;
#endif

typedef void buffer_lender(uint8_t **buffer, size_t *size, size_t *max_records);
typedef void buffer_receiver(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                             size_t used);
typedef void cupti_callback(void *user_data, unsigned domain, uint32_t id, const void *data);

/* X(name, parameters). Each returns a CUptiResult, which is 0 for success. */
#define CUPTI_FUNCTIONS(X)                                                         \
    X(cuptiGetVersion, (uint32_t *))                                               \
    X(cuptiGetResultString, (CUptiResult, const char **))                          \
    X(cuptiGetTimestamp, (uint64_t *))                                             \
    X(cuptiGetCallbackName, (unsigned, uint32_t, const char **))                   \
    X(cuptiSetThreadIdType, (unsigned))                                            \
    X(cuptiSubscribe, (CUpti_SubscriberHandle *, cupti_callback *, void *))        \
    X(cuptiEnableCallback, (uint32_t, CUpti_SubscriberHandle, unsigned, uint32_t)) \
    X(cuptiActivityEnable, (unsigned))                                             \
    X(cuptiActivitySetAttribute, (unsigned, size_t *, void *))                     \
    X(cuptiActivityRegisterCallbacks, (buffer_lender *, buffer_receiver *))        \
    X(cuptiActivityGetNextRecord, (uint8_t *, size_t, CUpti_Activity **))          \
    X(cuptiActivityGetNumDroppedRecords, (CUcontext, uint32_t, size_t *))          \
    X(cuptiActivityFlushAll, (uint32_t))

/* From 12.5. */
#define CUPTI_PER_CALL_FUNCTIONS(X)                       \
    X(cuptiActivityEnableRuntimeApi, (uint32_t, uint8_t)) \
    X(cuptiActivityEnableDriverApi, (uint32_t, uint8_t))

/* From libcuda. Each returns a CUresult, likewise unsigned. */
#define DRIVER_FUNCTIONS(X)         \
    X(cuDriverGetVersion, (int *))  \
    X(cuCtxSetCurrent, (CUcontext)) \
    X(cuCtxSynchronize, (void))

#endif
