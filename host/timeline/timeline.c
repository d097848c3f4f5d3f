#include "host/timeline/timeline.h"

#include "host/timeline/merge.h"

struct walk {
    struct timeline *timeline;
    const struct timeline_visitor *visitor;
    struct launches launches;
    uint64_t call_count;
};

int timeline_open(struct timeline *timeline, const char *path, struct error *error)
{
    *timeline = (struct timeline){0};
    if (capture_open(&timeline->capture, path, error) < 0)
        return -1;
    const struct notes *notes = &timeline->capture.notes;
    timeline->start_ns = notes->all->run ? notes->all->run->start_ns : 0;
    timeline->end_ns = notes->all->exit ? notes->all->exit->time_ns : timeline->start_ns;
    for (size_t i = 0; i < notes->all->n_devices; i++)
        gpus_find(&timeline->gpus, notes, notes->all->devices[i]->process,
                  notes->all->devices[i]->id);
    return 0;
}

void timeline_close(struct timeline *timeline)
{
    if (timeline->ranges)
        ranges_free(timeline->ranges);
    gpus_free(&timeline->gpus);
    names_free(&timeline->names);
    capture_close(&timeline->capture);
}

static void visit_call(struct walk *walk, const struct call_event *call)
{
    /* Any call may launch work: a prefetch, say, or one newer than our list of roles. */
    if (call->role != GPR__CALL_ROLE__ROLE_WAIT) {
        uint32_t scope =
            ranges_current_scope(walk->timeline->ranges, call->head.process, call->thread);
        launches_add(&walk->launches, (struct launch){call->head.process, call->correlation,
                                                      walk->call_count, scope});
    }
    walk->call_count++;
    walk->visitor->call(walk->visitor->context, call);
}

static void visit(struct walk *walk, enum event_kind kind, const union event *event)
{
    struct timeline *timeline = walk->timeline;
    const struct timeline_visitor *visitor = walk->visitor;
    if (event_is_gpu_work(kind)) {
        size_t gpu = gpus_find(&timeline->gpus, &timeline->capture.notes, event->head.process,
                               event->work.device);
        visitor->gpu_work(visitor->context, kind, event, gpu,
                          launches_find(&walk->launches, &event->work));
    } else if (kind == EVENT_CALL) {
        visit_call(walk, &event->call);
    } else if (kind == EVENT_SYNC) {
        visitor->sync(visitor->context, &event->sync);
    } else if (kind == EVENT_ALLOCATION) {
        visitor->allocation(visitor->context, &event->allocation);
    } else if (kind == EVENT_NVTX_END) {
        ranges_end(timeline->ranges, &event->nvtx_end);
    } else if (event->nvtx_begin.type == GPR__NVTX_TYPE__NVTX_MARK) {
        visitor->mark(visitor->context, &event->nvtx_begin);
    } else {
        ranges_begin(timeline->ranges, &event->nvtx_begin);
    }
}

int timeline_walk(struct timeline *timeline, const struct timeline_visitor *visitor,
                  struct error *error)
{
    struct walk walk = {.timeline = timeline, .visitor = visitor};
    timeline->ranges = ranges_new(visitor->range, visitor->context);
    struct merge *merge = merge_new(&timeline->capture, &timeline->names);
    enum event_kind kind = EVENT_KERNEL;
    union event event;
    int result = 0;
    while ((result = merge_next(merge, &kind, &event, error)) > 0) {
        if (timeline->start_ns == 0)
            timeline->start_ns = event.head.start_ns;
        if (event_end_ns(&event.head) > timeline->end_ns)
            timeline->end_ns = event_end_ns(&event.head);
        visit(&walk, kind, &event);
    }
    ranges_finish(timeline->ranges, &timeline->capture.notes, timeline->end_ns);
    merge_free(merge);
    launches_free(&walk.launches);
    return result;
}
