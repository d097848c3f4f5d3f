#include "host/analysis/summary.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "host/analysis/cuda_errors.h"

static struct group *group_of(struct groups *groups, uint64_t key, const void *event, size_t size)
{
    uint64_t known = map_get(&groups->positions, key, 0);
    if (known)
        return &groups->list[known - 1];
    struct group *group = ARRAY_PUSH(groups->list, groups->count);
    memcpy(&group->first, event, size);
    map_set(&groups->positions, key, 0, groups->count);
    return group;
}

static void cover_gpus(struct summary *summary)
{
    while (summary->gpu_count < summary->timeline.gpus.count)
        (void)ARRAY_PUSH(summary->gpu_uses, summary->gpu_count);
}

/* Work comes in order of start, so overlap can only be with what has been seen. */
static void add_busy_time(struct gpu_use *use, const struct event_head *head)
{
    if (use->last_ns == 0)
        use->first_ns = head->start_ns;
    uint64_t from_ns = head->start_ns > use->last_ns ? head->start_ns : use->last_ns;
    if (event_end_ns(head) >= from_ns) {
        use->busy_ns += event_end_ns(head) - from_ns;
        use->last_ns = event_end_ns(head);
    }
}

static void charge_ranges(struct summary *summary, uint32_t scope_id, enum event_kind kind,
                          uint64_t duration_ns)
{
    while (scope_id) {
        struct scope scope = ranges_scope(summary->timeline.ranges, scope_id);
        struct groups *ranges = &summary->ranges;
        struct group *group = &ranges->list[map_get(&ranges->positions, scope.label, 0) - 1];
        group->gpu_ns += duration_ns;
        group->kernels += kind == EVENT_KERNEL;
        scope_id = scope.outer;
    }
}

static struct group *group_of_work(struct summary *summary, enum event_kind kind,
                                   const union event *work)
{
    const struct copy_event *copy = &work->copy;
    if (kind == EVENT_KERNEL)
        return group_of(&summary->kernels, work->kernel.name, work, sizeof work->kernel);
    if (kind == EVENT_MEMSET)
        return group_of(&summary->memsets, work->memset.memory, work, sizeof work->memset);
    return group_of(&summary->copies,
                    copy->direction << 32 ^ copy->source_memory << 16 ^ copy->target_memory, work,
                    sizeof *copy);
}

static void on_gpu_work(void *context, enum event_kind kind, const union event *work, size_t gpu,
                        const struct launch *launch)
{
    struct summary *summary = context;
    struct counts *counts = &summary->counts;
    struct group *group = group_of_work(summary, kind, work);
    if (work->work.unfinished) {
        group->unfinished++;
        counts->unfinished_kernels += kind == EVENT_KERNEL;
        return;
    }

    if (kind == EVENT_KERNEL) {
        counts->kernels++;
        counts->linked_kernels += launch != NULL;
        counts->graph_kernels += work->work.graph || work->work.graph_node;
    } else {
        counts->copies += kind == EVENT_COPY;
        counts->memsets += kind == EVENT_MEMSET;
        group->bytes += kind == EVENT_COPY ? work->copy.bytes : work->memset.bytes;
    }
    durations_add(&group->durations, work->head.duration_ns);
    cover_gpus(summary);
    add_busy_time(&summary->gpu_uses[gpu], &work->head);
    if (launch)
        charge_ranges(summary, launch->scope, kind, work->head.duration_ns);
}

static void on_call(void *context, const struct call_event *call)
{
    struct summary *summary = context;
    struct group *group = group_of(&summary->calls, call->name, call, sizeof *call);
    durations_add(&group->durations, call->head.duration_ns);
    summary->counts.calls++;
    if (!cuda_result_is_error(call->result))
        return;
    summary->counts.failed_calls++;
    if (group->errors++ == 0)
        group->first_error = call->result;
}

static void on_sync(void *context, const struct sync_event *sync)
{
    struct summary *summary = context;
    durations_add(&group_of(&summary->syncs, sync->type, sync, sizeof *sync)->durations,
                  sync->head.duration_ns);
    summary->counts.syncs++;
}

static void on_allocation(void *context, const struct allocation_event *allocation)
{
    struct counts *counts = &((struct summary *)context)->counts;
    if (allocation->is_release) {
        counts->releases++;
    } else {
        counts->allocations++;
        counts->allocated_bytes += allocation->bytes;
    }
}

static void on_mark(void *context, const struct nvtx_begin_event *mark)
{
    (void)mark;
    ((struct summary *)context)->counts.marks++;
}

static void on_range(void *context, struct range *range, bool has_ended)
{
    struct summary *summary = context;
    struct group *group =
        group_of(&summary->ranges, range_label(&range->begin), &range->begin, sizeof range->begin);
    if (has_ended && range->was_left_open) {
        group->unfinished++;
        summary->counts.open_ranges++;
    } else if (has_ended) {
        durations_add(&group->durations, range->end_ns - range->begin.head.start_ns);
        summary->counts.ranges++;
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct group *a = left;
    const struct group *b = right;
    if (a->durations.total_ns != b->durations.total_ns)
        return a->durations.total_ns > b->durations.total_ns ? -1 : 1;
    return (a->first.head.start_ns > b->first.head.start_ns) -
           (a->first.head.start_ns < b->first.head.start_ns);
}

static void sort_groups(struct groups *groups)
{
    map_free(&groups->positions);
    if (groups->count)
        qsort(groups->list, groups->count, sizeof *groups->list, longest_first);
}

static void free_groups(struct groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        durations_free(&groups->list[i].durations);
    free(groups->list);
}

static void for_each_table(struct summary *summary, void (*apply)(struct groups *))
{
    struct groups *tables[] = {&summary->kernels, &summary->copies, &summary->memsets,
                               &summary->calls,   &summary->syncs,  &summary->ranges};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        apply(tables[i]);
}

int summary_load(struct summary *summary, const char *path, struct error *error)
{
    *summary = (struct summary){0};
    if (timeline_open(&summary->timeline, path, error) < 0)
        return -1;
    struct timeline_visitor visitor = {summary,       on_gpu_work, on_call, on_sync,
                                       on_allocation, on_mark,     on_range};
    int result = timeline_walk(&summary->timeline, &visitor, error);
    for_each_table(summary, sort_groups);
    cover_gpus(summary);
    const Gpr__Notes *notes = summary->timeline.capture.notes.all;
    for (size_t i = 0; i < notes->n_processes; i++)
        summary->counts.processes += !notes->processes[i]->follows_exec;
    return result;
}

void summary_free(struct summary *summary)
{
    for_each_table(summary, free_groups);
    free(summary->gpu_uses);
    timeline_close(&summary->timeline);
}

bool summary_has_calls(const struct summary *summary)
{
    const Gpr__Run *run = summary->timeline.capture.notes.all->run;
    return !run || run->level != GPR__TRACE_LEVEL__TRACE_GPU;
}

bool summary_links_work(const struct summary *summary)
{
    return summary->counts.calls > 0;
}

uint64_t group_bytes_per_second(const struct group *group)
{
    if (group->durations.total_ns == 0)
        return 0;
    double rate = (double)group->bytes * (double)NS_PER_S / (double)group->durations.total_ns;
    return rate < (double)INT64_MAX ? (uint64_t)rate : INT64_MAX;
}
