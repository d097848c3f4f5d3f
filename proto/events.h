/*
 * Events in memory: rows of 64-bit columns, in the order of their tables in capture.proto, which
 * says what each holds. The tracer, the agent and the host all use these structs.
 */
#ifndef PROTO_EVENTS_H
#define PROTO_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In the order of the tables in the Events message. */
enum event_kind {
    EVENT_KERNEL,
    EVENT_COPY,
    EVENT_MEMSET,
    EVENT_ALLOCATION,
    EVENT_SYNC,
    EVENT_CALL,
    EVENT_NVTX_BEGIN,
    EVENT_NVTX_END,
    EVENT_KIND_COUNT
};

#define NVTX_HAS_COLOR (UINT64_C(1) << 32)

struct event_head {
    uint64_t start_ns, duration_ns, process;
};

struct gpu_work {
    struct event_head head;
    uint64_t correlation, device, context, stream, graph, graph_node, unfinished;
};

struct kernel_event {
    struct gpu_work work;
    uint64_t name, grid_x, grid_y, grid_z, block_x, block_y, block_z;
    uint64_t registers, static_shared_bytes, dynamic_shared_bytes;
};

struct copy_event {
    struct gpu_work work;
    uint64_t bytes, direction, source_memory, target_memory, is_async, source_device, target_device;
};

struct memset_event {
    struct gpu_work work;
    uint64_t bytes, value, memory;
};

struct allocation_event {
    struct event_head head;
    uint64_t correlation, device, is_release, memory, address, bytes;
};

struct sync_event {
    struct event_head head;
    uint64_t correlation, type, stream;
};

struct call_event {
    struct event_head head;
    uint64_t correlation, thread, name, role, result;
};

struct nvtx_begin_event {
    struct event_head head;
    uint64_t thread, type, key, domain, name, category, color, payload_type, payload;
};

struct nvtx_end_event {
    struct event_head head;
    uint64_t thread, type, key, domain;
};

enum {
    EVENT_MAX_COLUMNS = sizeof(struct kernel_event) / sizeof(uint64_t)
};

union event {
    uint64_t columns[EVENT_MAX_COLUMNS];
    struct event_head head;
    struct gpu_work work;
    struct kernel_event kernel;
    struct copy_event copy;
    struct memset_event memset;
    struct allocation_event allocation;
    struct sync_event sync;
    struct call_event call;
    struct nvtx_begin_event nvtx_begin;
    struct nvtx_end_event nvtx_end;
};

/* Column 0 is always start_ns, so 0 stands for "none" in the two name fields. */
struct event_layout {
    size_t column_count;
    uint32_t delta_columns; /* a bit per column */
    size_t name_column;
    size_t domain_column;
};

extern const struct event_layout event_layouts[EVENT_KIND_COUNT];

static inline bool event_is_gpu_work(enum event_kind kind)
{
    return kind == EVENT_KERNEL || kind == EVENT_COPY || kind == EVENT_MEMSET;
}

static inline uint64_t event_end_ns(const struct event_head *head)
{
    return head->start_ns + head->duration_ns;
}

#endif
