/*
 * Reads a capture's events in order of time. Chunks arrive out of order, but each says when it
 * starts, so only those that overlap the present moment are held in memory.
 */
#ifndef HOST_TIMELINE_MERGE_H
#define HOST_TIMELINE_MERGE_H

#include "host/capture/capture.h"

struct merge;

/* Name columns come out as ids in `names`, which grows and must outlive the merge. */
struct merge *merge_new(struct capture *capture, struct names *names);
void merge_free(struct merge *merge);

/*
 * Returns 1 with an event, 0 at the end, or -1. GPU work is in order among itself, but held back a
 * little, so that it follows its launch even where the two clocks disagree.
 */
int merge_next(struct merge *merge, enum event_kind *kind, union event *event, struct error *error);

#endif
