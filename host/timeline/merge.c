#include "host/timeline/merge.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/clock.h"

#define GPU_DELAY_NS (50 * NS_PER_MS)

enum {
    MAX_OPEN_CHUNKS = 1024,
    MAX_NAMES = 1 << 20,
    MAX_NAME_BYTES = 256 << 20,
};

struct open_chunk {
    struct batch batch;
    uint64_t *name_ids; /* from the chunk's numbering to the capture's */
    unsigned cursor_count;
};

/* The next row of one table. */
struct cursor {
    uint64_t due_ns;
    struct open_chunk *chunk;
    enum event_kind kind;
    size_t row;
};

struct merge {
    struct capture *capture;
    struct names *names;
    struct chunk_place *places; /* by first_ns */
    size_t next_place;
    size_t open_count;
    struct cursor heap[MAX_OPEN_CHUNKS * EVENT_KIND_COUNT];
    size_t heap_count;
};

static int by_first_event(const void *left, const void *right)
{
    const struct chunk_place *a = left;
    const struct chunk_place *b = right;
    if (a->first_ns != b->first_ns)
        return a->first_ns < b->first_ns ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

struct merge *merge_new(struct capture *capture, struct names *names)
{
    struct merge *merge = xcalloc(1, sizeof *merge);
    merge->capture = capture;
    merge->names = names;
    merge->places = xcalloc(capture->event_chunk_count, sizeof *merge->places);
    for (size_t i = 0; i < capture->event_chunk_count; i++)
        merge->places[i] = capture->event_chunks[i];
    qsort(merge->places, capture->event_chunk_count, sizeof *merge->places, by_first_event);
    return merge;
}

static void release_chunk(struct merge *merge, struct open_chunk *chunk)
{
    if (--chunk->cursor_count > 0)
        return;
    batch_free(&chunk->batch);
    free(chunk->name_ids);
    free(chunk);
    merge->open_count--;
}

void merge_free(struct merge *merge)
{
    for (size_t i = 0; i < merge->heap_count; i++)
        release_chunk(merge, merge->heap[i].chunk);
    free(merge->places);
    free(merge);
}

/* At equal times the order of the kinds puts a range's beginning before its end. */
static bool is_before(const struct cursor *a, const struct cursor *b)
{
    return a->due_ns != b->due_ns ? a->due_ns < b->due_ns : a->kind < b->kind;
}

static void sift_up(struct merge *merge, struct cursor cursor)
{
    size_t i = merge->heap_count++;
    for (; i > 0 && is_before(&cursor, &merge->heap[(i - 1) / 2]); i = (i - 1) / 2)
        merge->heap[i] = merge->heap[(i - 1) / 2];
    merge->heap[i] = cursor;
}

static void replace_top(struct merge *merge, struct cursor cursor)
{
    size_t i = 0;
    for (size_t child = 1; child < merge->heap_count; i = child, child = 2 * i + 1) {
        if (child + 1 < merge->heap_count &&
            is_before(&merge->heap[child + 1], &merge->heap[child]))
            child++;
        if (!is_before(&merge->heap[child], &cursor))
            break;
        merge->heap[i] = merge->heap[child];
    }
    merge->heap[i] = cursor;
}

static struct cursor cursor_at(struct open_chunk *chunk, enum event_kind kind, size_t row)
{
    uint64_t start_ns = batch_row(&chunk->batch, kind, row)[0];
    return (struct cursor){start_ns + (event_is_gpu_work(kind) ? GPU_DELAY_NS : 0), chunk, kind,
                           row};
}

static uint64_t adopt_name(struct names *names, struct bytes name)
{
    if (names->count < MAX_NAMES && names->text.size < MAX_NAME_BYTES)
        return names_add(names, name);
    uint64_t id = names_find(names, name);
    return id ? id : names_add(names, bytes_of("(too many different names)"));
}

static void open_next_chunk(struct merge *merge)
{
    struct open_chunk *chunk = xcalloc(1, sizeof *chunk);
    capture_read_events(merge->capture, merge->places[merge->next_place++], &chunk->batch);
    const struct names *names = &chunk->batch.names;
    chunk->name_ids = xcalloc(names->count + 1, sizeof *chunk->name_ids);
    for (size_t id = 1; id <= names->count; id++)
        chunk->name_ids[id] = adopt_name(merge->names, names_get(names, id));
    names_free(&chunk->batch.names);

    merge->open_count++;
    chunk->cursor_count = 1;
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        if (batch_row_count(&chunk->batch, kind) > 0) {
            sift_up(merge, cursor_at(chunk, kind, 0));
            chunk->cursor_count++;
        }
    }
    release_chunk(merge, chunk);
}

int merge_next(struct merge *merge, enum event_kind *kind, union event *event, struct error *error)
{
    while (merge->next_place < merge->capture->event_chunk_count &&
           (merge->heap_count == 0 ||
            merge->places[merge->next_place].first_ns <= merge->heap[0].due_ns)) {
        if (merge->open_count == MAX_OPEN_CHUNKS)
            return fail(error,
                        "%s has more than %d chunks that overlap in time, the most that can "
                        "be read",
                        merge->capture->path, MAX_OPEN_CHUNKS);
        open_next_chunk(merge);
    }
    if (merge->heap_count == 0)
        return 0;

    struct cursor top = merge->heap[0];
    const struct event_layout *layout = &event_layouts[top.kind];
    *kind = top.kind;
    memcpy(event, batch_row(&top.chunk->batch, top.kind, top.row),
           layout->column_count * sizeof(uint64_t));
    if (layout->name_column)
        event->columns[layout->name_column] =
            top.chunk->name_ids[event->columns[layout->name_column]];
    if (layout->domain_column)
        event->columns[layout->domain_column] =
            top.chunk->name_ids[event->columns[layout->domain_column]];

    if (top.row + 1 < batch_row_count(&top.chunk->batch, top.kind)) {
        replace_top(merge, cursor_at(top.chunk, top.kind, top.row + 1));
    } else {
        replace_top(merge, merge->heap[--merge->heap_count]);
        release_chunk(merge, top.chunk);
    }
    return 1;
}
