/*
 * The one model behind every report and export: a capture's events in order of time, with GPU work
 * joined to the call that launched it, and that call to the NVTX ranges around it.
 */
#ifndef HOST_TIMELINE_TIMELINE_H
#define HOST_TIMELINE_TIMELINE_H

#include "host/capture/capture.h"
#include "host/timeline/gpus.h"
#include "host/timeline/launches.h"
#include "host/timeline/ranges.h"

struct timeline {
    struct capture capture;
    struct names names; /* what the events' name columns refer to */
    struct gpus gpus;
    struct ranges *ranges;
    uint64_t start_ns;
    uint64_t end_ns; /* final once the timeline has been walked */
};

/* What a handler is given is valid only during the call. */
struct timeline_visitor {
    void *context;
    /* `launch` is NULL for work that could not be linked. */
    void (*gpu_work)(void *context, enum event_kind kind, const union event *work, size_t gpu,
                     const struct launch *launch);
    void (*call)(void *context, const struct call_event *call);
    void (*sync)(void *context, const struct sync_event *sync);
    void (*allocation)(void *context, const struct allocation_event *allocation);
    void (*mark)(void *context, const struct nvtx_begin_event *mark);
    range_handler *range;
};

/* Close the timeline whether or not this succeeds. */
int timeline_open(struct timeline *timeline, const char *path, struct error *error);
void timeline_close(struct timeline *timeline);

/* Streams through the whole capture. A timeline is walked once. */
int timeline_walk(struct timeline *timeline, const struct timeline_visitor *visitor,
                  struct error *error);

static inline uint64_t timeline_duration_ns(const struct timeline *timeline)
{
    return timeline->end_ns > timeline->start_ns ? timeline->end_ns - timeline->start_ns : 0;
}

#endif
