/* Totals and distributions over a whole timeline. */
#ifndef HOST_ANALYSIS_SUMMARY_H
#define HOST_ANALYSIS_SUMMARY_H

#include "host/analysis/durations.h"
#include "host/timeline/timeline.h"

/* The events that share a name or a kind. Each table uses the fields that apply to it. */
struct group {
    union event first;          /* what they have in common can be read from here */
    struct durations durations; /* of those that finished */
    uint64_t unfinished;
    uint64_t bytes;
    uint64_t errors;
    uint64_t first_error;
    uint64_t gpu_ns; /* of a range: the work launched inside it */
    uint64_t kernels;
};

struct groups {
    struct group *list; /* longest total first */
    size_t count;
    struct map positions;
};

struct gpu_use {
    uint64_t busy_ns; /* while any kernel, copy or memset ran */
    uint64_t first_ns;
    uint64_t last_ns;
};

struct counts {
    uint64_t processes;
    uint64_t kernels; /* that finished, as for copies, memsets and ranges */
    uint64_t unfinished_kernels;
    uint64_t linked_kernels;
    uint64_t graph_kernels;
    uint64_t copies;
    uint64_t memsets;
    uint64_t allocations;
    uint64_t allocated_bytes;
    uint64_t releases;
    uint64_t syncs;
    uint64_t calls;
    uint64_t failed_calls;
    uint64_t ranges;
    uint64_t open_ranges;
    uint64_t marks;
};

struct summary {
    struct timeline timeline;
    struct counts counts;
    struct groups kernels;
    struct groups copies;
    struct groups memsets;
    struct groups calls;
    struct groups syncs;
    struct groups ranges;
    struct gpu_use *gpu_uses; /* one for each of timeline.gpus */
    size_t gpu_count;
};

/* Free the summary whether or not this succeeds. */
int summary_load(struct summary *summary, const char *path, struct error *error);
void summary_free(struct summary *summary);

/* False at the `gpu` level. */
bool summary_has_calls(const struct summary *summary);
/* Whether the GPU time of ranges is known, which takes the calls that launched the work. */
bool summary_links_work(const struct summary *summary);

/* 0 for a group that took no time. */
uint64_t group_bytes_per_second(const struct group *group);

#endif
