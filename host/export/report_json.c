/* docs/report-json.md lists the keys. They only ever grow, and an unknown value is null. */
#include "host/export/report.h"

#include <jansson.h>
#include <stdlib.h>

#include "base/text.h"
#include "host/analysis/cuda_errors.h"
#include "host/analysis/kernel_names.h"
#include "host/capture/health.h"
#include "host/export/words.h"
#include "proto/message.h"

enum {
    SCHEMA = 1
};

typedef void group_describer(json_t *object, const struct summary *summary,
                             const struct group *group);

static void set_number(json_t *object, const char *key, uint64_t value)
{
    json_object_set_new(object, key,
                        json_integer(value > INT64_MAX ? INT64_MAX : (json_int_t)value));
}

static void set_number_if(json_t *object, const char *key, bool is_known, uint64_t value)
{
    if (is_known)
        set_number(object, key, value);
    else
        json_object_set_new(object, key, json_null());
}

static json_t *string_of(struct bytes bytes)
{
    char *text = text_from_bytes(bytes);
    json_t *string = json_string(text);
    free(text);
    return string;
}

/* Empty text is unknown. */
static void set_text(json_t *object, const char *key, struct bytes bytes)
{
    json_object_set_new(object, key, bytes.size ? string_of(bytes) : json_null());
}

static void set_word(json_t *object, const char *key, const char *word)
{
    set_text(object, key, bytes_of(word));
}

static json_t *add_child(json_t *object, const char *key, json_t *child)
{
    json_object_set_new(object, key, child);
    return child;
}

static json_t *add_entry(json_t *array)
{
    json_t *entry = json_object();
    json_array_append_new(array, entry);
    return entry;
}

static void set_name(json_t *object, const struct summary *summary, uint64_t id)
{
    json_object_set_new(object, "name", string_of(names_get(&summary->timeline.names, id)));
}

static json_t *triple(uint64_t x, uint64_t y, uint64_t z)
{
    return json_pack("[III]", (json_int_t)x, (json_int_t)y, (json_int_t)z);
}

static void describe_kernel(json_t *object, const struct summary *summary,
                            const struct group *group)
{
    const struct kernel_event *kernel = &group->first.kernel;
    struct bytes mangled = names_get(&summary->timeline.names, kernel->name);
    char *name = kernel_name_demangled(mangled);
    json_object_set_new(object, "name", json_string(name));
    free(name);
    set_text(object, "mangled_name", mangled);
    set_number(object, "unfinished", group->unfinished);

    json_t *launch = add_child(object, "first_launch", json_object());
    add_child(launch, "grid", triple(kernel->grid_x, kernel->grid_y, kernel->grid_z));
    add_child(launch, "block", triple(kernel->block_x, kernel->block_y, kernel->block_z));
    set_number(launch, "registers", kernel->registers);
    set_number(launch, "static_shared_bytes", kernel->static_shared_bytes);
    set_number(launch, "dynamic_shared_bytes", kernel->dynamic_shared_bytes);
    set_number(launch, "stream", kernel->work.stream);
}

static void describe_transfer(json_t *object, const struct group *group)
{
    set_number(object, "unfinished", group->unfinished);
    set_number(object, "bytes", group->bytes);
    set_number_if(object, "bytes_per_second", group->durations.total_ns > 0,
                  group_bytes_per_second(group));
}

static void describe_copy(json_t *object, const struct summary *summary, const struct group *group)
{
    (void)summary;
    set_word(object, "direction", copy_direction_word(group->first.copy.direction));
    set_word(object, "source_memory", memory_word(group->first.copy.source_memory));
    set_word(object, "target_memory", memory_word(group->first.copy.target_memory));
    describe_transfer(object, group);
}

static void describe_memset(json_t *object, const struct summary *summary,
                            const struct group *group)
{
    (void)summary;
    set_word(object, "memory", memory_word(group->first.memset.memory));
    describe_transfer(object, group);
}

static void describe_call(json_t *object, const struct summary *summary, const struct group *group)
{
    struct bytes name = names_get(&summary->timeline.names, group->first.call.name);
    set_name(object, summary, group->first.call.name);
    set_number(object, "errors", group->errors);
    set_number_if(object, "first_error", group->errors > 0, group->first_error);
    set_word(object, "first_error_name", cuda_error_name(group->first_error, name));
}

static void describe_sync(json_t *object, const struct summary *summary, const struct group *group)
{
    (void)summary;
    set_word(object, "type", sync_word(group->first.sync.type));
}

static void describe_range(json_t *object, const struct summary *summary, const struct group *group)
{
    set_name(object, summary, group->first.nvtx_begin.name);
    set_text(object, "domain", names_get(&summary->timeline.names, group->first.nvtx_begin.domain));
    set_number(object, "open", group->unfinished);
    set_number_if(object, "gpu_ns", summary_links_work(summary), group->gpu_ns);
    set_number_if(object, "kernels", summary_links_work(summary), group->kernels);
}

static void add_table(json_t *root, const char *key, const struct summary *summary,
                      const struct groups *groups, group_describer *describe)
{
    json_t *array = add_child(root, key, json_array());
    for (size_t i = 0; i < groups->count; i++) {
        const struct durations *durations = &groups->list[i].durations;
        bool has_any = durations->count > 0;
        json_t *entry = add_entry(array);
        describe(entry, summary, &groups->list[i]);
        set_number(entry, "count", durations->count);
        set_number(entry, "total_ns", durations->total_ns);
        set_number_if(entry, "p50_ns", has_any, durations_percentile(durations, 50));
        set_number_if(entry, "p99_ns", has_any, durations_percentile(durations, 99));
        set_number_if(entry, "min_ns", has_any, durations->min_ns);
        set_number_if(entry, "max_ns", has_any, durations->max_ns);
    }
}

static void add_run(json_t *root, const struct timeline *timeline)
{
    const Gpr__Run *run = timeline->capture.notes.all->run;
    const Gpr__Exit *exit = timeline->capture.notes.all->exit;
    json_t *app = add_child(root, "app", json_object());
    set_number_if(app, "exit_code", exit && !exit->signal, exit ? exit->code : 0);
    set_number_if(app, "signal", exit && exit->signal, exit ? exit->signal : 0);
    json_t *command = add_child(app, "command", run ? json_array() : json_null());
    for (size_t i = 0; run && i < run->n_command; i++)
        json_array_append_new(command, string_of(bytes_of_field(run->command[i])));

    set_word(root, "trace_level", run ? level_word(run->level) : NULL);
    set_number_if(root, "start_unix_ns", run, run ? run->start_unix_ns : 0);
    set_number_if(root, "duration_ns", timeline->start_ns > 0, timeline_duration_ns(timeline));

    const Gpr__Board *board = run ? run->board : NULL;
    json_t *object = add_child(root, "board", board ? json_object() : json_null());
    if (board) {
        set_word(object, "hostname", board->hostname);
        set_word(object, "model", board->model);
        set_word(object, "architecture", board->architecture);
        set_word(object, "kernel", board->kernel);
    }
}

static void add_counts(json_t *root, const struct summary *summary)
{
    const struct counts *counts = &summary->counts;
    bool has_calls = summary_has_calls(summary);
    json_t *object = add_child(root, "counts", json_object());
    set_number(object, "processes", counts->processes);
    set_number(object, "kernels", counts->kernels);
    set_number(object, "unfinished_kernels", counts->unfinished_kernels);
    set_number(object, "linked_kernels", counts->linked_kernels);
    set_number(object, "graph_kernels", counts->graph_kernels);
    set_number(object, "memcpys", counts->copies);
    set_number(object, "memsets", counts->memsets);
    set_number(object, "api_calls", counts->calls);
    set_number_if(object, "failed_api_calls", has_calls, counts->failed_calls);
    set_number_if(object, "syncs", has_calls, counts->syncs);
    set_number_if(object, "allocations", has_calls, counts->allocations);
    set_number_if(object, "allocated_bytes", has_calls, counts->allocated_bytes);
    set_number_if(object, "releases", has_calls, counts->releases);
    set_number(object, "nvtx_ranges", counts->ranges);
    set_number(object, "open_nvtx_ranges", counts->open_ranges);
    set_number(object, "nvtx_marks", counts->marks);
}

static void add_health(json_t *root, const struct capture *capture)
{
    struct losses losses = capture_losses(capture);
    json_t *loss = add_child(root, "loss", json_object());
    set_number_if(loss, "events", !losses.has_uncounted, losses.counted);
    set_number(loss, "ring_full", losses.ring_full);
    set_number(loss, "cupti_dropped", losses.cupti_dropped);
    set_number(loss, "damaged", losses.damaged);
    set_number(loss, "damaged_chunks", capture->damaged_chunks);

    json_t *sources = add_child(root, "sources", json_array());
    for (size_t i = 0; i < capture_source_count(capture); i++) {
        struct source_health source = capture_source(capture, i);
        json_t *entry = add_entry(sources);
        set_word(entry, "name", source.name);
        set_word(entry, "state", source.state);
        set_word(entry, "reason", source.reason);
        set_word(entry, "fix", source.fix);
    }
}

static void add_gpus(json_t *root, const struct summary *summary)
{
    static const Gpr__Device unknown = GPR__DEVICE__INIT;
    json_t *gpus = add_child(root, "gpus", json_array());
    for (size_t i = 0; i < summary->gpu_count; i++) {
        const Gpr__Device *details = summary->timeline.gpus.details[i];
        const Gpr__Device *device = details ? details : &unknown;
        const struct gpu_use *use = &summary->gpu_uses[i];
        json_t *entry = add_entry(gpus);
        set_text(entry, "name", bytes_of_field(device->name));
        add_child(entry, "compute_capability",
                  details
                      ? json_sprintf("%u.%u", device->capability_major, device->capability_minor)
                      : json_null());
        set_number_if(entry, "multiprocessors", details, device->multiprocessors);
        set_number_if(entry, "memory_bytes", details, device->memory_bytes);
        set_number_if(entry, "clock_khz", details, device->clock_khz);
        set_number(entry, "busy_ns", use->busy_ns);
        set_number(entry, "in_use_ns", use->last_ns - use->first_ns);
    }
}

static void add_processes(json_t *root, const struct notes *notes)
{
    json_t *processes = add_child(root, "processes", json_array());
    for (size_t i = 0; i < notes->all->n_processes; i++) {
        const Gpr__Process *process = notes->all->processes[i];
        json_t *entry = add_entry(processes);
        set_number(entry, "pid", process->pid);
        set_text(entry, "name", bytes_of_field(process->name));
        set_number_if(entry, "driver_version", process->driver_version, process->driver_version);
        set_number_if(entry, "cupti_version", process->cupti_version, process->cupti_version);
        set_text(entry, "cupti_path", bytes_of_field(process->cupti_path));
    }

    json_t *threads = add_child(root, "threads", json_array());
    for (size_t i = 0; i < notes->all->n_threads; i++) {
        const Gpr__Thread *thread = notes->all->threads[i];
        const Gpr__Process *process = notes_process(notes, thread->process);
        json_t *entry = add_entry(threads);
        set_number_if(entry, "pid", process, process ? process->pid : 0);
        set_number(entry, "tid", thread->tid);
        set_text(entry, "name", bytes_of_field(thread->name));
    }
}

void report_json(const struct summary *summary, FILE *out)
{
    const struct capture *capture = &summary->timeline.capture;
    json_t *root = json_object();
    set_number(root, "schema", SCHEMA);
    add_child(root, "complete", json_boolean(capture_is_complete(capture)));
    add_run(root, &summary->timeline);
    add_counts(root, summary);
    add_health(root, capture);
    add_child(root, "frames", json_null());
    add_gpus(root, summary);
    add_processes(root, &capture->notes);
    add_table(root, "kernels", summary, &summary->kernels, describe_kernel);
    add_table(root, "memcpys", summary, &summary->copies, describe_copy);
    add_table(root, "memsets", summary, &summary->memsets, describe_memset);
    add_table(root, "api_calls", summary, &summary->calls, describe_call);
    add_table(root, "syncs", summary, &summary->syncs, describe_sync);
    add_table(root, "ranges", summary, &summary->ranges, describe_range);
    /* ASCII only, so that no control character of any kind reaches a terminal. */
    json_dumpf(root, out, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    fputc('\n', out);
    json_decref(root);
}
