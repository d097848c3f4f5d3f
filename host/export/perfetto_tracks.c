#include "host/export/perfetto_tracks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "proto/message.h"

enum row_type {
    ROW_PROCESS,
    ROW_THREAD,
    ROW_STREAM,
    ROW_CALLS,
    ROW_SYNCS,
    ROW_MEMORY,
    ROW_DOMAIN,
    ROW_STARTED,
};

enum {
    /* More overlap than this gets a new lane without a search for a free one. */
    SEARCHED_LANES = 256
};

struct lane {
    uint64_t track;
    uint64_t busy_until_ns;
};

struct row {
    uint64_t parent;
    char *name;
    struct lane *lanes; /* of started ranges: only the free ones */
    size_t lane_count;
};

struct tracks {
    struct perfetto_writer *writer;
    const struct timeline *timeline;
    struct row *rows;
    size_t row_count;
    struct map rows_by_key;
    struct map fixed_tracks; /* of processes and threads, by pid and tid */
};

struct tracks *tracks_new(struct perfetto_writer *writer, const struct timeline *timeline)
{
    struct tracks *tracks = xcalloc(1, sizeof *tracks);
    tracks->writer = writer;
    tracks->timeline = timeline;
    return tracks;
}

void tracks_free(struct tracks *tracks)
{
    for (size_t i = 0; i < tracks->row_count; i++) {
        free(tracks->rows[i].name);
        free(tracks->rows[i].lanes);
    }
    free(tracks->rows);
    map_free(&tracks->rows_by_key);
    map_free(&tracks->fixed_tracks);
    free(tracks);
}

static uint32_t pid_of(const struct tracks *tracks, uint64_t process_id)
{
    const Gpr__Process *process = notes_process(&tracks->timeline->capture.notes, process_id);
    return process ? process->pid : (uint32_t)process_id;
}

static uint64_t process_track(struct tracks *tracks, uint64_t process_id)
{
    uint32_t pid = pid_of(tracks, process_id);
    uint64_t track = map_get(&tracks->fixed_tracks, ROW_PROCESS, pid);
    if (track)
        return track;
    const Gpr__Process *process = notes_process(&tracks->timeline->capture.notes, process_id);
    char *name = text_from_bytes(process ? bytes_of_field(process->name) : NO_BYTES);
    track = perfetto_process_track(tracks->writer, pid, name);
    free(name);
    map_set(&tracks->fixed_tracks, ROW_PROCESS, pid, track);
    return track;
}

static uint64_t thread_track(struct tracks *tracks, uint64_t process_id, uint64_t tid)
{
    uint64_t key = process_id << 32 | (uint32_t)tid;
    uint64_t track = map_get(&tracks->fixed_tracks, ROW_THREAD, key);
    if (track)
        return track;
    process_track(tracks, process_id);
    const Gpr__Thread *thread = notes_thread(&tracks->timeline->capture.notes, process_id, tid);
    char *name = text_from_bytes(thread ? bytes_of_field(thread->name) : NO_BYTES);
    track = perfetto_thread_track(tracks->writer, pid_of(tracks, process_id), (uint32_t)tid, name);
    free(name);
    map_set(&tracks->fixed_tracks, ROW_THREAD, key, track);
    return track;
}

/* A new row has no name yet. */
static struct row *row_of(struct tracks *tracks, enum row_type type, uint64_t process, uint64_t key)
{
    uint64_t known = map_get(&tracks->rows_by_key, process << 8 | type, key);
    if (known)
        return &tracks->rows[known - 1];
    map_set(&tracks->rows_by_key, process << 8 | type, key, tracks->row_count + 1);
    return ARRAY_PUSH(tracks->rows, tracks->row_count);
}

static struct lane *add_lane(struct tracks *tracks, struct row *row)
{
    struct lane *lane = ARRAY_PUSH(row->lanes, row->lane_count);
    lane->track = perfetto_named_track(tracks->writer, row->parent, row->name);
    return lane;
}

static uint64_t free_lane(struct tracks *tracks, struct row *row, const struct event_head *head)
{
    struct lane *lane = NULL;
    for (size_t i = 0; !lane && i < row->lane_count && i < SEARCHED_LANES; i++)
        if (row->lanes[i].busy_until_ns <= head->start_ns)
            lane = &row->lanes[i];
    if (!lane)
        lane = add_lane(tracks, row);
    lane->busy_until_ns = event_end_ns(head);
    return lane->track;
}

static char *domain_row_name(const struct tracks *tracks, const char *prefix, uint64_t domain)
{
    char *text = text_from_bytes(names_get(&tracks->timeline->names, domain));
    char *name = xasprintf("%s%s%s", prefix, domain ? " " : "", text);
    free(text);
    return name;
}

uint64_t track_for_work(struct tracks *tracks, const struct gpu_work *work, size_t gpu)
{
    struct row *row = row_of(tracks, ROW_STREAM, work->head.process,
                             (uint64_t)gpu << 32 | (uint32_t)work->stream);
    if (!row->name)
        *row = (struct row){.parent = process_track(tracks, work->head.process),
                            .name = xasprintf("GPU %zu stream %" PRIu64, gpu, work->stream)};
    return free_lane(tracks, row, &work->head);
}

uint64_t track_for_call(struct tracks *tracks, const struct call_event *call)
{
    struct row *row = row_of(tracks, ROW_CALLS, call->head.process, call->thread);
    if (!row->name)
        *row = (struct row){.parent = thread_track(tracks, call->head.process, call->thread),
                            .name = xstrdup("CUDA calls")};
    return free_lane(tracks, row, &call->head);
}

static uint64_t lane_of_process(struct tracks *tracks, enum row_type type, const char *name,
                                const struct event_head *head)
{
    struct row *row = row_of(tracks, type, head->process, 0);
    if (!row->name)
        *row = (struct row){.parent = process_track(tracks, head->process), .name = xstrdup(name)};
    return free_lane(tracks, row, head);
}

uint64_t track_for_sync(struct tracks *tracks, const struct sync_event *sync)
{
    return lane_of_process(tracks, ROW_SYNCS, "Synchronisations", &sync->head);
}

uint64_t track_for_allocation(struct tracks *tracks, const struct allocation_event *allocation)
{
    return lane_of_process(tracks, ROW_MEMORY, "Allocations", &allocation->head);
}

uint64_t track_for_nested(struct tracks *tracks, const struct nvtx_begin_event *begin)
{
    uint64_t thread = thread_track(tracks, begin->head.process, begin->thread);
    if (!begin->domain)
        return thread;
    struct row *row = row_of(tracks, ROW_DOMAIN, begin->head.process,
                             begin->domain << 32 | (uint32_t)begin->thread);
    if (!row->name) {
        *row =
            (struct row){.parent = thread, .name = domain_row_name(tracks, "NVTX", begin->domain)};
        add_lane(tracks, row);
    }
    return row->lanes[0].track;
}

uint64_t track_for_started(struct tracks *tracks, const struct nvtx_begin_event *begin)
{
    struct row *row = row_of(tracks, ROW_STARTED, begin->head.process, begin->domain);
    if (!row->name)
        *row = (struct row){.parent = process_track(tracks, begin->head.process),
                            .name = domain_row_name(tracks, "NVTX start/end", begin->domain)};
    if (row->lane_count == 0)
        add_lane(tracks, row);
    return row->lanes[--row->lane_count].track;
}

void tracks_give_back(struct tracks *tracks, const struct nvtx_begin_event *begin, uint64_t track)
{
    struct row *row = row_of(tracks, ROW_STARTED, begin->head.process, begin->domain);
    ARRAY_PUSH(row->lanes, row->lane_count)->track = track;
}
