/* Pairs NVTX beginnings with their ends, and knows which ranges are open on each thread. */
#ifndef HOST_TIMELINE_RANGES_H
#define HOST_TIMELINE_RANGES_H

#include "base/map.h"
#include "host/capture/notes.h"
#include "proto/events.h"

struct range {
    struct nvtx_begin_event begin;
    uint64_t end_ns;
    bool was_left_open; /* its end was never seen; end_ns is when it can last have been open */
    uint64_t tag;       /* for whoever is told of the beginning, to find again at the end */
};

/* A range's domain and name together. */
static inline uint64_t range_label(const struct nvtx_begin_event *begin)
{
    return begin->domain << 32 | begin->name;
}

/* A set of labels that were open together, as a chain from the innermost. Scope 0 is empty. */
struct scope {
    uint64_t label;
    uint32_t outer;
};

typedef void range_handler(void *context, struct range *range, bool has_ended);

struct ranges;

/* `handle` hears of each range twice, in order of time: as it begins and as it ends. */
struct ranges *ranges_new(range_handler *handle, void *context);
void ranges_free(struct ranges *ranges);

void ranges_begin(struct ranges *ranges, const struct nvtx_begin_event *begin);
void ranges_end(struct ranges *ranges, const struct nvtx_end_event *end);
/* Ends all that are still open, with their process or else at `last_ns`. */
void ranges_finish(struct ranges *ranges, const struct notes *notes, uint64_t last_ns);

/* The ranges that this thread has begun and that are open now: the innermost 64, each label once.
 */
uint32_t ranges_current_scope(struct ranges *ranges, uint64_t process, uint64_t tid);
struct scope ranges_scope(const struct ranges *ranges, uint32_t scope);

#endif
