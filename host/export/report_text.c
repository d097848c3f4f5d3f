#include "host/export/report.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "host/analysis/cuda_errors.h"
#include "host/analysis/kernel_names.h"
#include "host/capture/health.h"
#include "host/export/text_page.h"
#include "host/export/words.h"
#include "proto/message.h"

/* Every table is four figures and then a name, which gets the rest of the line. */
#define ROW "%9s %10s %9s %10s  %s%s"

enum {
    FIGURES_WIDTH = 43
};

struct report {
    struct page page;
    const struct summary *summary;
    size_t top;
};

typedef void row_printer(const struct report *report, const struct group *group);

static struct short_text percentile(const struct group *group, unsigned percent)
{
    return group->durations.count
               ? format_duration(durations_percentile(&group->durations, percent))
               : (struct short_text){"-"};
}

static char *name_text(const struct report *report, uint64_t id)
{
    return text_from_bytes(names_get(&report->summary->timeline.names, id));
}

/* The remark comes before the name, where it cannot be cut off. */
static void print_row(const struct report *report, const struct group *group, const char *third,
                      const char *fourth, const char *unfinished_word, const char *name)
{
    char remark[64] = "";
    if (group->unfinished)
        snprintf(remark, sizeof remark, "[%s %s] ", format_count(group->unfinished).text,
                 unfinished_word);
    page_line(&report->page, PLAIN, ROW, format_duration(group->durations.total_ns).text,
              format_count(group->durations.count).text, third, fourth, remark, name);
}

static void print_kernel(const struct report *report, const struct group *group)
{
    char *full = kernel_name_demangled(
        names_get(&report->summary->timeline.names, group->first.kernel.name));
    char *name = kernel_name_shortened(full, report->page.width - FIGURES_WIDTH);
    print_row(report, group, percentile(group, 50).text, percentile(group, 99).text, "unfinished",
              name);
    free(name);
    free(full);
}

static void print_transfer(const struct report *report, const struct group *group, char *name)
{
    char bandwidth[48] = "-";
    if (group->durations.total_ns)
        snprintf(bandwidth, sizeof bandwidth, "%s/s",
                 format_bytes(group_bytes_per_second(group)).text);
    print_row(report, group, format_bytes(group->bytes).text, bandwidth, "unfinished", name);
    free(name);
}

static void print_copy(const struct report *report, const struct group *group)
{
    const struct copy_event *copy = &group->first.copy;
    print_transfer(report, group,
                   xasprintf("%s (%s to %s)", copy_direction_word(copy->direction),
                             memory_word(copy->source_memory), memory_word(copy->target_memory)));
}

static void print_memset(const struct report *report, const struct group *group)
{
    print_transfer(report, group, xstrdup(memory_word(group->first.memset.memory)));
}

static void print_call(const struct report *report, const struct group *group)
{
    char *name = name_text(report, group->first.call.name);
    print_row(report, group, percentile(group, 50).text, percentile(group, 99).text, "", name);
    free(name);
}

static void print_range(const struct report *report, const struct group *group)
{
    char *domain = name_text(report, group->first.nvtx_begin.domain);
    char *name = name_text(report, group->first.nvtx_begin.name);
    char *label = xasprintf("%s%s%s", domain, domain[0] ? ":" : "", name[0] ? name : "(unnamed)");
    print_row(report, group, percentile(group, 50).text,
              summary_links_work(report->summary) ? format_duration(group->gpu_ns).text : "-",
              "open", label);
    free(label);
    free(name);
    free(domain);
}

static void print_table(const struct report *report, const struct groups *groups,
                        const char *const headings[4], row_printer *print)
{
    if (groups->count == 0)
        return;
    fputc('\n', report->page.out);
    page_line(&report->page, BOLD, ROW, headings[0], "Count", headings[1], headings[2], "",
              headings[3]);
    for (size_t i = 0; i < groups->count && i < report->top; i++)
        print(report, &groups->list[i]);
    if (groups->count > report->top)
        page_line(&report->page, PLAIN, "%*sand %zu more", FIGURES_WIDTH, "",
                  groups->count - report->top);
}

static void print_failed_calls(const struct report *report)
{
    const struct groups *calls = &report->summary->calls;
    for (size_t i = 0; i < calls->count; i++) {
        const struct group *group = &calls->list[i];
        if (group->errors == 0)
            continue;
        char *name = name_text(report, group->first.call.name);
        const char *error = cuda_error_name(group->first_error, bytes_of(name));
        page_sentence(&report->page, WARNING,
                      "Failed:  %s, %s of %s calls; first with %s (%" PRIu64 ")", name,
                      format_count(group->errors).text, format_count(group->durations.count).text,
                      error ? error : "error", group->first_error);
        free(name);
    }
}

static void print_run(const struct report *report)
{
    const struct timeline *timeline = &report->summary->timeline;
    const Gpr__Notes *notes = timeline->capture.notes.all;
    char *command = command_text(notes->run);
    page_line(&report->page, BOLD, "Command: %s", notes->run ? command : "unknown");
    free(command);
    const Gpr__Board *board = notes->run ? notes->run->board : NULL;
    if (board)
        page_line(&report->page, PLAIN, "Board:   %s (%s%s%s)", board->hostname, board->model,
                  board->model[0] ? ", " : "", board->architecture);

    char ending[96] = "its end was not recorded";
    if (notes->exit && notes->exit->signal)
        snprintf(ending, sizeof ending, "killed by signal %u (%s)", notes->exit->signal,
                 strsignal((int)notes->exit->signal));
    else if (notes->exit)
        snprintf(ending, sizeof ending, "exit code %u", notes->exit->code);
    uint64_t processes = report->summary->counts.processes;
    page_line(&report->page, PLAIN, "Run:     %s, %s process%s, %s",
              format_duration(timeline_duration_ns(timeline)).text, format_count(processes).text,
              processes == 1 ? "" : "es", ending);
}

static void print_gpus(const struct report *report)
{
    const struct summary *summary = report->summary;
    for (size_t i = 0; i < summary->gpu_count; i++) {
        const struct gpu_use *use = &summary->gpu_uses[i];
        const Gpr__Device *device = summary->timeline.gpus.details[i];
        char *name = text_from_bytes(device ? bytes_of_field(device->name) : bytes_of("unknown"));
        uint64_t span_ns = use->last_ns - use->first_ns;
        if (span_ns)
            page_sentence(&report->page, PLAIN, "GPU %zu:   %s, busy %s (%.0f%% of the %s in use)",
                          i, name, format_duration(use->busy_ns).text,
                          100.0 * (double)use->busy_ns / (double)span_ns,
                          format_duration(span_ns).text);
        else
            page_sentence(&report->page, PLAIN, "GPU %zu:   %s, never busy", i, name);
        free(name);
    }
}

static void print_counts(const struct report *report)
{
    const struct counts *counts = &report->summary->counts;
    const struct page *page = &report->page;
    if (report->summary->gpu_count || counts->calls) {
        page_line(page, PLAIN, "Work:    %s kernels (%s linked to launches), %s copies, %s memsets",
                  format_count(counts->kernels).text, format_count(counts->linked_kernels).text,
                  format_count(counts->copies).text, format_count(counts->memsets).text);
        if (summary_has_calls(report->summary))
            page_line(page, PLAIN, "Calls:   %s, with %s synchronisations and %s allocations (%s)",
                      format_count(counts->calls).text, format_count(counts->syncs).text,
                      format_count(counts->allocations).text,
                      format_bytes(counts->allocated_bytes).text);
    }
    if (counts->ranges || counts->open_ranges || counts->marks)
        page_line(page, PLAIN, "NVTX:    %s ranges, %s left open, %s marks",
                  format_count(counts->ranges).text, format_count(counts->open_ranges).text,
                  format_count(counts->marks).text);
    if (counts->unfinished_kernels)
        page_sentence(page, WARNING, "Unfinished: %s kernels, left out of the figures",
                      format_count(counts->unfinished_kernels).text);
}

static void print_health(const struct report *report)
{
    const struct capture *capture = &report->summary->timeline.capture;
    const struct page *page = &report->page;
    fputc('\n', page->out);
    for (size_t i = 0; i < capture_source_count(capture); i++) {
        struct source_health source = capture_source(capture, i);
        page_sentence(page, source.needs_attention ? WARNING : PLAIN, "%-8s %s %s%s%s",
                      i == 0 ? "Sources:" : "", source.name, source.state,
                      source.reason[0] ? ": " : "", source.reason);
        if (source.fix[0])
            page_sentence(page, PLAIN, "%-8s   fix: %s", "", source.fix);
    }

    struct losses losses = capture_losses(capture);
    if (losses.counted)
        page_sentence(page, WARNING,
                      "Lost:    %s%s events (%s to a full ring, %s in CUPTI, %s to damage)",
                      losses.has_uncounted ? "at least " : "", format_count(losses.counted).text,
                      format_count(losses.ring_full).text, format_count(losses.cupti_dropped).text,
                      format_count(losses.damaged).text);
    else
        page_line(page, losses.has_uncounted ? WARNING : PLAIN, "Lost:    %s",
                  losses.has_uncounted ? "unknown" : "0 events");
    if (capture->damaged_chunks)
        page_sentence(page, WARNING, "Damaged: %s chunks were skipped",
                      format_count(capture->damaged_chunks).text);
    if (!capture_is_complete(capture))
        page_sentence(page, WARNING, "This capture is incomplete: it has no end marker.");
}

void report_text(const struct summary *summary, size_t top, FILE *out)
{
    struct report report = {page_for(out), summary, top};
    print_run(&report);
    print_gpus(&report);
    print_counts(&report);
    print_failed_calls(&report);
    print_table(&report, &summary->kernels, (const char *[]){"GPU time", "p50", "p99", "Kernel"},
                print_kernel);
    print_table(&report, &summary->copies,
                (const char *[]){"GPU time", "Size", "Bandwidth", "Copy"}, print_copy);
    print_table(&report, &summary->memsets,
                (const char *[]){"GPU time", "Size", "Bandwidth", "Memset"}, print_memset);
    print_table(&report, &summary->calls, (const char *[]){"CPU time", "p50", "p99", "CUDA call"},
                print_call);
    print_table(&report, &summary->ranges,
                (const char *[]){"CPU time", "p50", "GPU time", "NVTX range"}, print_range);
    print_health(&report);
}
