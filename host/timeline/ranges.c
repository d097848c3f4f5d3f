#include "host/timeline/ranges.h"

#include <stdlib.h>

#include "base/alloc.h"

enum {
    MAX_OPEN_RANGES = 1 << 19,
    MAX_SCOPE_DEPTH = 64,
};

/* Entries refer to each other by position in their array, where position 0 is never used. */
struct open_range {
    struct range range;
    uint32_t thread;
    uint32_t earlier; /* on the same thread; in the free list, the next free entry */
    uint32_t later;
};

struct thread {
    uint32_t latest;
    uint32_t scope;
    bool is_scope_stale;
};

struct ranges {
    range_handler *handle;
    void *context;
    struct open_range *open;
    size_t open_count;
    uint32_t first_free;
    struct map open_by_key;
    struct thread *threads;
    size_t thread_count;
    struct map threads_by_id;
    struct scope *scopes;
    size_t scope_count;
    struct map scopes_by_label;
};

/* What a beginning and its end have in common. A started range may end on any thread. */
struct key {
    uint64_t place;
    uint64_t number;
};

#define KEY_OF(event)                                                            \
    ((event)->type == GPR__NVTX_TYPE__NVTX_PUSHED                                \
         ? (struct key){(event)->head.process << 32 | (uint32_t)(event)->thread, \
                        (event)->domain << 32 | (uint32_t)(event)->key}          \
         : (struct key){(event)->head.process << 32 | UINT32_MAX, (event)->key})

struct ranges *ranges_new(range_handler *handle, void *context)
{
    struct ranges *ranges = xcalloc(1, sizeof *ranges);
    ranges->handle = handle;
    ranges->context = context;
    (void)ARRAY_PUSH(ranges->open, ranges->open_count);
    (void)ARRAY_PUSH(ranges->threads, ranges->thread_count);
    (void)ARRAY_PUSH(ranges->scopes, ranges->scope_count);
    return ranges;
}

void ranges_free(struct ranges *ranges)
{
    map_free(&ranges->open_by_key);
    map_free(&ranges->threads_by_id);
    map_free(&ranges->scopes_by_label);
    free(ranges->open);
    free(ranges->threads);
    free(ranges->scopes);
    free(ranges);
}

static uint32_t find_open(const struct ranges *ranges, struct key key)
{
    return (uint32_t)map_get(&ranges->open_by_key, key.place, key.number);
}

static void close_range(struct ranges *ranges, uint32_t position, uint64_t end_ns, bool left_open)
{
    struct open_range *open = &ranges->open[position];
    uint64_t start_ns = open->range.begin.head.start_ns;
    open->range.end_ns = end_ns > start_ns ? end_ns : start_ns;
    open->range.was_left_open = left_open;
    ranges->handle(ranges->context, &open->range, true);

    struct thread *thread = &ranges->threads[open->thread];
    thread->is_scope_stale = true;
    ranges->open[open->earlier].later = open->later;
    if (open->later)
        ranges->open[open->later].earlier = open->earlier;
    else
        thread->latest = open->earlier;
    struct key key = KEY_OF(&open->range.begin);
    map_set(&ranges->open_by_key, key.place, key.number, 0);
    open->earlier = ranges->first_free;
    ranges->first_free = position;
}

/* Pushed ranges deeper than `key` can only be open if their pops were lost. */
static void close_deeper(struct ranges *ranges, struct key key, uint64_t now_ns)
{
    struct key deepest = key;
    while (find_open(ranges, (struct key){key.place, deepest.number + 1}))
        deepest.number++;
    for (; deepest.number != key.number; deepest.number--)
        close_range(ranges, find_open(ranges, deepest), now_ns, true);
}

static void close_key(struct ranges *ranges, struct key key, uint64_t type, uint64_t now_ns,
                      bool left_open)
{
    if (type == GPR__NVTX_TYPE__NVTX_PUSHED)
        close_deeper(ranges, key, now_ns);
    uint32_t position = find_open(ranges, key);
    if (position)
        close_range(ranges, position, now_ns, left_open);
}

static uint32_t thread_position(struct ranges *ranges, uint64_t process, uint64_t tid)
{
    uint64_t position = map_get(&ranges->threads_by_id, process, tid);
    if (position)
        return (uint32_t)position;
    map_set(&ranges->threads_by_id, process, tid, ranges->thread_count);
    (void)ARRAY_PUSH(ranges->threads, ranges->thread_count);
    return (uint32_t)ranges->thread_count - 1;
}

void ranges_begin(struct ranges *ranges, const struct nvtx_begin_event *begin)
{
    struct key key = KEY_OF(begin);
    close_key(ranges, key, begin->type, begin->head.start_ns, true);

    uint32_t position = ranges->first_free;
    if (position) {
        ranges->first_free = ranges->open[position].earlier;
    } else {
        position = (uint32_t)ranges->open_count;
        (void)ARRAY_PUSH(ranges->open, ranges->open_count);
    }
    uint32_t owner = thread_position(ranges, begin->head.process, begin->thread);
    struct thread *thread = &ranges->threads[owner];
    ranges->open[position] =
        (struct open_range){.range.begin = *begin, .thread = owner, .earlier = thread->latest};
    ranges->open[thread->latest].later = position;
    thread->latest = position;
    thread->is_scope_stale = true;
    map_set(&ranges->open_by_key, key.place, key.number, position);
    ranges->handle(ranges->context, &ranges->open[position].range, false);

    /* An app that never ends its ranges must not use up the host's memory. */
    if (ranges->open_by_key.count > MAX_OPEN_RANGES)
        close_range(ranges, position, begin->head.start_ns, true);
}

void ranges_end(struct ranges *ranges, const struct nvtx_end_event *end)
{
    close_key(ranges, KEY_OF(end), end->type, end->head.start_ns, false);
}

void ranges_finish(struct ranges *ranges, const struct notes *notes, uint64_t last_ns)
{
    for (size_t i = 1; i < ranges->thread_count; i++) {
        while (ranges->threads[i].latest) {
            uint32_t position = ranges->threads[i].latest;
            const Gpr__Process *process =
                notes_process(notes, ranges->open[position].range.begin.head.process);
            bool ended_early = process && process->end_ns && process->end_ns < last_ns;
            close_range(ranges, position, ended_early ? process->end_ns : last_ns, true);
        }
    }
}

static uint32_t scope_inside(struct ranges *ranges, uint32_t outer, uint64_t label)
{
    uint32_t scope = (uint32_t)map_get(&ranges->scopes_by_label, outer, label);
    if (scope)
        return scope;
    /* A label inside itself adds nothing, or recursion would count its GPU time twice. */
    for (uint32_t around = outer; around; around = ranges->scopes[around].outer)
        if (ranges->scopes[around].label == label)
            return outer;
    scope = (uint32_t)ranges->scope_count;
    *ARRAY_PUSH(ranges->scopes, ranges->scope_count) = (struct scope){label, outer};
    map_set(&ranges->scopes_by_label, outer, label, scope);
    return scope;
}

uint32_t ranges_current_scope(struct ranges *ranges, uint64_t process, uint64_t tid)
{
    struct thread *thread = &ranges->threads[map_get(&ranges->threads_by_id, process, tid)];
    if (!thread->is_scope_stale)
        return thread->scope;
    uint64_t labels[MAX_SCOPE_DEPTH];
    size_t depth = 0;
    for (uint32_t i = thread->latest; i && depth < MAX_SCOPE_DEPTH; i = ranges->open[i].earlier)
        labels[depth++] = range_label(&ranges->open[i].range.begin);
    thread->scope = 0;
    while (depth > 0)
        thread->scope = scope_inside(ranges, thread->scope, labels[--depth]);
    thread->is_scope_stale = false;
    return thread->scope;
}

struct scope ranges_scope(const struct ranges *ranges, uint32_t scope)
{
    return ranges->scopes[scope];
}
