#include "host/export/perfetto.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "host/analysis/cuda_errors.h"
#include "host/analysis/kernel_names.h"
#include "host/capture/health.h"
#include "host/export/perfetto_tracks.h"
#include "host/export/words.h"

enum {
    ARROW_BITS = 24, /* an arrow's id is its call's number, and then its own among that call's */
    HELD_CALLS = 2 * LAUNCH_WINDOW,
};

/* A call is written late, once it is known how many arrows leave it: a graph launch has many. */
struct held_call {
    struct call_event call;
    uint64_t arrow_count;
};

/* Text for each of the timeline's names, made when it is first needed. */
struct texts {
    char **by_name;
    size_t count;
};

struct exporter {
    struct timeline *timeline;
    struct perfetto_writer *writer;
    struct tracks *tracks;
    struct texts plain;
    struct texts demangled;
    struct held_call *held; /* a circle of HELD_CALLS */
    uint64_t call_count;
};

static const char *text_of(const struct exporter *exporter, struct texts *texts, uint64_t name,
                           char *(*make)(struct bytes))
{
    while (texts->count <= name)
        *ARRAY_PUSH(texts->by_name, texts->count) = NULL;
    if (!texts->by_name[name])
        texts->by_name[name] = make(names_get(&exporter->timeline->names, name));
    return texts->by_name[name];
}

static const char *plain_text(struct exporter *exporter, uint64_t name)
{
    return text_of(exporter, &exporter->plain, name, text_from_bytes);
}

static uint64_t first_arrow(uint64_t call_number)
{
    return (call_number + 1) << ARROW_BITS;
}

static void write_slice(struct exporter *exporter, uint64_t track, const struct event_head *head,
                        const char *category, const char *name)
{
    perfetto_begin(exporter->writer, track, head->start_ns, category, name);
    perfetto_end(exporter->writer, track, event_end_ns(head));
}

static void write_held_call(struct exporter *exporter, uint64_t number)
{
    const struct held_call *held = &exporter->held[number % HELD_CALLS];
    const struct call_event *call = &held->call;
    uint64_t track = track_for_call(exporter->tracks, call);
    const char *name = plain_text(exporter, call->name);
    const char *result_name = cuda_error_name(call->result, bytes_of(name));
    perfetto_add_unsigned(exporter->writer, "correlation", call->correlation);
    if (call->result)
        perfetto_add_unsigned(exporter->writer, "result", call->result);
    if (result_name)
        perfetto_add_text(exporter->writer, "result_name", result_name);
    perfetto_add_arrows(exporter->writer, first_arrow(number), held->arrow_count, false);
    write_slice(exporter, track, &call->head, "cuda_call", name);
}

static void on_call(void *context, const struct call_event *call)
{
    struct exporter *exporter = context;
    if (exporter->call_count >= HELD_CALLS)
        write_held_call(exporter, exporter->call_count - HELD_CALLS);
    exporter->held[exporter->call_count++ % HELD_CALLS] = (struct held_call){.call = *call};
}

static void add_arrow_from(struct exporter *exporter, const struct launch *launch)
{
    struct held_call *held = &exporter->held[launch->call_number % HELD_CALLS];
    if (exporter->call_count - launch->call_number <= HELD_CALLS &&
        held->arrow_count >> ARROW_BITS == 0)
        perfetto_add_arrows(exporter->writer,
                            first_arrow(launch->call_number) + held->arrow_count++, 1, true);
}

/* Holds text that must last until the event is written. */
struct scratch {
    char first[72];
    char second[72];
};

static const char *describe_kernel(struct exporter *exporter, const struct kernel_event *kernel,
                                   struct scratch *scratch)
{
    static const char dimensions[] = "%" PRIu64 " x %" PRIu64 " x %" PRIu64;
    struct perfetto_writer *writer = exporter->writer;
    snprintf(scratch->first, sizeof scratch->first, dimensions, kernel->grid_x, kernel->grid_y,
             kernel->grid_z);
    snprintf(scratch->second, sizeof scratch->second, dimensions, kernel->block_x, kernel->block_y,
             kernel->block_z);
    perfetto_add_text(writer, "grid", scratch->first);
    perfetto_add_text(writer, "block", scratch->second);
    perfetto_add_unsigned(writer, "registers", kernel->registers);
    perfetto_add_unsigned(writer, "static_shared_bytes", kernel->static_shared_bytes);
    perfetto_add_unsigned(writer, "dynamic_shared_bytes", kernel->dynamic_shared_bytes);
    return text_of(exporter, &exporter->demangled, kernel->name, kernel_name_demangled);
}

static const char *describe_copy(struct perfetto_writer *writer, const struct copy_event *copy,
                                 struct scratch *scratch)
{
    perfetto_add_unsigned(writer, "bytes", copy->bytes);
    perfetto_add_text(writer, "source_memory", memory_word(copy->source_memory));
    perfetto_add_text(writer, "target_memory", memory_word(copy->target_memory));
    if (copy->source_device != copy->target_device) {
        perfetto_add_unsigned(writer, "source_device", copy->source_device);
        perfetto_add_unsigned(writer, "target_device", copy->target_device);
    }
    snprintf(scratch->first, sizeof scratch->first, "Memcpy %s",
             copy_direction_word(copy->direction));
    return scratch->first;
}

static const char *describe_memset(struct perfetto_writer *writer, const struct memset_event *fill)
{
    perfetto_add_unsigned(writer, "bytes", fill->bytes);
    perfetto_add_unsigned(writer, "value", fill->value);
    perfetto_add_text(writer, "memory", memory_word(fill->memory));
    return "Memset";
}

static void on_gpu_work(void *context, enum event_kind kind, const union event *event, size_t gpu,
                        const struct launch *launch)
{
    static const char *const categories[] = {
        [EVENT_KERNEL] = "kernel", [EVENT_COPY] = "memcpy", [EVENT_MEMSET] = "memset"};
    struct exporter *exporter = context;
    struct perfetto_writer *writer = exporter->writer;
    const struct gpu_work *work = &event->work;
    uint64_t track = track_for_work(exporter->tracks, work, gpu);
    struct scratch scratch;
    const char *name = kind == EVENT_KERNEL ? describe_kernel(exporter, &event->kernel, &scratch)
                       : kind == EVENT_COPY ? describe_copy(writer, &event->copy, &scratch)
                                            : describe_memset(writer, &event->memset);
    perfetto_add_unsigned(writer, "correlation", work->correlation);
    if (work->graph)
        perfetto_add_unsigned(writer, "graph", work->graph);
    if (launch)
        add_arrow_from(exporter, launch);
    if (work->unfinished)
        perfetto_instant(writer, track, work->head.start_ns, "unfinished", name);
    else
        write_slice(exporter, track, &work->head, categories[kind], name);
}

static void on_sync(void *context, const struct sync_event *sync)
{
    struct exporter *exporter = context;
    uint64_t track = track_for_sync(exporter->tracks, sync);
    perfetto_add_unsigned(exporter->writer, "correlation", sync->correlation);
    if (sync->stream)
        perfetto_add_unsigned(exporter->writer, "stream", sync->stream);
    write_slice(exporter, track, &sync->head, "sync", sync_word(sync->type));
}

static void on_allocation(void *context, const struct allocation_event *allocation)
{
    struct exporter *exporter = context;
    uint64_t track = track_for_allocation(exporter->tracks, allocation);
    perfetto_add_unsigned(exporter->writer, "bytes", allocation->bytes);
    perfetto_add_unsigned(exporter->writer, "address", allocation->address);
    perfetto_add_text(exporter->writer, "memory", memory_word(allocation->memory));
    perfetto_instant(exporter->writer, track, allocation->head.start_ns, "memory",
                     allocation->is_release ? "release" : "allocate");
}

static void describe_nvtx(struct perfetto_writer *writer, const struct nvtx_begin_event *begin)
{
    double real = 0;
    memcpy(&real, &begin->payload, sizeof real);
    if (begin->payload_type == GPR__PAYLOAD_TYPE__PAYLOAD_UNSIGNED)
        perfetto_add_unsigned(writer, "payload", begin->payload);
    if (begin->payload_type == GPR__PAYLOAD_TYPE__PAYLOAD_SIGNED)
        perfetto_add_signed(writer, "payload", (int64_t)begin->payload);
    if (begin->payload_type == GPR__PAYLOAD_TYPE__PAYLOAD_DOUBLE)
        perfetto_add_double(writer, "payload", real);
    if (begin->category)
        perfetto_add_unsigned(writer, "category", begin->category);
    if (begin->color & NVTX_HAS_COLOR)
        perfetto_add_unsigned(writer, "color", begin->color & UINT32_MAX);
}

static void on_mark(void *context, const struct nvtx_begin_event *mark)
{
    struct exporter *exporter = context;
    uint64_t track = track_for_nested(exporter->tracks, mark);
    describe_nvtx(exporter->writer, mark);
    perfetto_instant(exporter->writer, track, mark->head.start_ns, "nvtx",
                     plain_text(exporter, mark->name));
}

static void on_range(void *context, struct range *range, bool has_ended)
{
    struct exporter *exporter = context;
    const struct nvtx_begin_event *begin = &range->begin;
    bool is_pushed = begin->type == GPR__NVTX_TYPE__NVTX_PUSHED;
    if (!has_ended) {
        range->tag = is_pushed ? track_for_nested(exporter->tracks, begin)
                               : track_for_started(exporter->tracks, begin);
        describe_nvtx(exporter->writer, begin);
        perfetto_begin(exporter->writer, range->tag, begin->head.start_ns, "nvtx",
                       plain_text(exporter, begin->name));
        return;
    }
    if (range->was_left_open)
        perfetto_add_text(exporter->writer, "state", "left open");
    perfetto_end(exporter->writer, range->tag, range->end_ns);
    if (!is_pushed)
        tracks_give_back(exporter->tracks, begin, range->tag);
}

static void write_source(struct exporter *exporter, uint64_t track, struct source_health source)
{
    char *label = xasprintf("%s: %s", source.name, source.state);
    char *texts[] = {text_from_bytes(bytes_of(label)), text_from_bytes(bytes_of(source.reason)),
                     text_from_bytes(bytes_of(source.fix))};
    perfetto_add_text(exporter->writer, "reason", texts[1]);
    perfetto_add_text(exporter->writer, "fix", texts[2]);
    perfetto_instant(exporter->writer, track, exporter->timeline->start_ns, "gpremote", texts[0]);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    free(label);
}

static void write_health(struct exporter *exporter)
{
    const struct capture *capture = &exporter->timeline->capture;
    uint64_t track = perfetto_named_track(exporter->writer, 0, "gpremote: sources and losses");
    for (size_t i = 0; i < capture_source_count(capture); i++)
        write_source(exporter, track, capture_source(capture, i));

    struct losses losses = capture_losses(capture);
    char *label = xasprintf("%s%" PRIu64 " events lost%s", losses.has_uncounted ? "at least " : "",
                            losses.counted, capture_is_complete(capture) ? "" : "; incomplete");
    perfetto_add_unsigned(exporter->writer, "ring_full", losses.ring_full);
    perfetto_add_unsigned(exporter->writer, "cupti_dropped", losses.cupti_dropped);
    perfetto_add_unsigned(exporter->writer, "damaged", losses.damaged);
    perfetto_instant(exporter->writer, track, exporter->timeline->end_ns, "gpremote", label);
    free(label);
}

int export_perfetto(struct timeline *timeline, FILE *out, struct error *error)
{
    const Gpr__Run *run = timeline->capture.notes.all->run;
    struct exporter exporter = {
        .timeline = timeline,
        .writer = perfetto_writer_new(out, timeline->start_ns, run ? run->start_unix_ns : 0),
        .held = xcalloc(HELD_CALLS, sizeof *exporter.held),
    };
    exporter.tracks = tracks_new(exporter.writer, timeline);
    struct timeline_visitor visitor = {&exporter,     on_gpu_work, on_call, on_sync,
                                       on_allocation, on_mark,     on_range};
    int result = timeline_walk(timeline, &visitor, error);

    uint64_t number = exporter.call_count > HELD_CALLS ? exporter.call_count - HELD_CALLS : 0;
    for (; number < exporter.call_count; number++)
        write_held_call(&exporter, number);
    write_health(&exporter);

    strings_free(exporter.plain.by_name, exporter.plain.count);
    strings_free(exporter.demangled.by_name, exporter.demangled.count);
    free(exporter.held);
    tracks_free(exporter.tracks);
    perfetto_writer_free(exporter.writer);
    return result;
}
