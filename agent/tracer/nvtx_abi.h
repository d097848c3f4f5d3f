/* The part of NVTX's injection interface that we use. abi_check.c compares it with NVIDIA's. */
#ifndef AGENT_TRACER_NVTX_ABI_H
#define AGENT_TRACER_NVTX_ABI_H

#include <stddef.h>
#include <stdint.h>

enum {
    NVTX_TABLE_CALLBACKS = 1,
    NVTX_MODULE_CORE = 1,
    NVTX_MODULE_DOMAINS = 5,
    NVTX_NOT_TRACKED = -2,
    NVTX_COLOR_IS_ARGB = 1,
};

enum nvtx_core_slot {
    NVTX_SLOT_MARK_EX = 1,
    NVTX_SLOT_MARK_A,
    NVTX_SLOT_MARK_W,
    NVTX_SLOT_START_EX,
    NVTX_SLOT_START_A,
    NVTX_SLOT_START_W,
    NVTX_SLOT_END,
    NVTX_SLOT_PUSH_EX,
    NVTX_SLOT_PUSH_A,
    NVTX_SLOT_PUSH_W,
    NVTX_SLOT_POP,
    NVTX_SLOT_NAME_THREAD_A = 14,
    NVTX_SLOT_NAME_THREAD_W,
    NVTX_CORE_SLOT_COUNT
};

enum nvtx_domain_slot {
    NVTX_SLOT_DOMAIN_MARK = 1,
    NVTX_SLOT_DOMAIN_START,
    NVTX_SLOT_DOMAIN_END,
    NVTX_SLOT_DOMAIN_PUSH,
    NVTX_SLOT_DOMAIN_POP,
    NVTX_SLOT_REGISTER_A = 10,
    NVTX_SLOT_REGISTER_W,
    NVTX_SLOT_CREATE_DOMAIN_A,
    NVTX_SLOT_CREATE_DOMAIN_W,
    NVTX_DOMAIN_SLOT_COUNT
};

enum nvtx_message_type {
    NVTX_TEXT_NARROW = 1,
    NVTX_TEXT_WIDE,
    NVTX_TEXT_REGISTERED,
};

enum nvtx_payload_type {
    NVTX_VALUE_U64 = 1,
    NVTX_VALUE_I64,
    NVTX_VALUE_DOUBLE,
    NVTX_VALUE_U32,
    NVTX_VALUE_I32,
    NVTX_VALUE_FLOAT,
};

struct nvtx_attributes {
    uint16_t version;
    uint16_t size;
    uint32_t category;
    int32_t color_type;
    uint32_t color;
    int32_t payload_type;
    int32_t reserved;
    union {
        uint64_t u64;
        double f64;
        uint32_t u32;
        int32_t i32;
        float f32;
    } payload;
    int32_t message_type;
    const void *message;
};

typedef void (*nvtx_function)(void);

struct nvtx_callbacks {
    size_t struct_size;
    int (*get_module_table)(int module, nvtx_function ***slots, unsigned *slot_count);
};

typedef const void *nvtx_export_table_getter(uint32_t table);

#endif
