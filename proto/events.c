#include "proto/events.h"

#define COLUMN_COUNT(type) (sizeof(struct type) / sizeof(uint64_t))
#define COLUMN(type, field) (offsetof(struct type, field) / sizeof(uint64_t))
#define DELTA(type, field) (1U << COLUMN(type, field))

const struct event_layout event_layouts[EVENT_KIND_COUNT] = {
    [EVENT_KERNEL] = {.column_count = COLUMN_COUNT(kernel_event),
                      .delta_columns = DELTA(gpu_work, correlation),
                      .name_column = COLUMN(kernel_event, name)},
    [EVENT_COPY] = {.column_count = COLUMN_COUNT(copy_event),
                    .delta_columns = DELTA(gpu_work, correlation)},
    [EVENT_MEMSET] = {.column_count = COLUMN_COUNT(memset_event),
                      .delta_columns = DELTA(gpu_work, correlation)},
    [EVENT_ALLOCATION] = {.column_count = COLUMN_COUNT(allocation_event),
                          .delta_columns = DELTA(allocation_event, correlation) |
                                           DELTA(allocation_event, address)},
    [EVENT_SYNC] = {.column_count = COLUMN_COUNT(sync_event),
                    .delta_columns = DELTA(sync_event, correlation)},
    [EVENT_CALL] = {.column_count = COLUMN_COUNT(call_event),
                    .delta_columns = DELTA(call_event, correlation),
                    .name_column = COLUMN(call_event, name)},
    [EVENT_NVTX_BEGIN] = {.column_count = COLUMN_COUNT(nvtx_begin_event),
                          .name_column = COLUMN(nvtx_begin_event, name),
                          .domain_column = COLUMN(nvtx_begin_event, domain)},
    [EVENT_NVTX_END] = {.column_count = COLUMN_COUNT(nvtx_end_event),
                        .domain_column = COLUMN(nvtx_end_event, domain)},
};
