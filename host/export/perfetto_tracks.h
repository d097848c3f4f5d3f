/*
 * Where each event goes in a Perfetto trace. Slices on a track must nest, so a row whose slices may
 * overlap is made of lanes: tracks of one name, which the viewer shows together.
 */
#ifndef HOST_EXPORT_PERFETTO_TRACKS_H
#define HOST_EXPORT_PERFETTO_TRACKS_H

#include "host/export/perfetto_writer.h"
#include "host/timeline/timeline.h"

struct tracks;

struct tracks *tracks_new(struct perfetto_writer *writer, const struct timeline *timeline);
void tracks_free(struct tracks *tracks);

/* Each returns a track that is free for the event, creating it if need be. */
uint64_t track_for_work(struct tracks *tracks, const struct gpu_work *work, size_t gpu);
uint64_t track_for_call(struct tracks *tracks, const struct call_event *call);
uint64_t track_for_sync(struct tracks *tracks, const struct sync_event *sync);
uint64_t track_for_allocation(struct tracks *tracks, const struct allocation_event *allocation);
/* For a mark or a pushed range. */
uint64_t track_for_nested(struct tracks *tracks, const struct nvtx_begin_event *begin);

/* A started range keeps its lane until it is given back. */
uint64_t track_for_started(struct tracks *tracks, const struct nvtx_begin_event *begin);
void tracks_give_back(struct tracks *tracks, const struct nvtx_begin_event *begin, uint64_t track);

#endif
