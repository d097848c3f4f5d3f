/* Synthetic captures, small enough that their joins and totals are evident. */
#include "tests/unit/unit.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "host/analysis/kernel_names.h"
#include "host/analysis/summary.h"
#include "host/capture/format.h"
#include "proto/chunk_encoder.h"
#include "proto/message.h"

#define HEAD(process_id, start, duration)                                       \
    {                                                                           \
        .start_ns = (start), .duration_ns = (duration), .process = (process_id) \
    }

enum {
    PUSHED = GPR__NVTX_TYPE__NVTX_PUSHED,
    STARTED = GPR__NVTX_TYPE__NVTX_STARTED,
};

static struct buffer chunks;
static struct chunk_encoder *encoder;
static struct batch batch;
static struct summary summary;

static int start_capture(void **state)
{
    (void)state;
    encoder = chunk_encoder_new(&chunks);
    return 0;
}

static int free_capture(void **state)
{
    (void)state;
    summary_free(&summary);
    chunk_encoder_free(encoder);
    batch_free(&batch);
    buffer_free(&chunks);
    return 0;
}

static void end_chunk(void)
{
    chunk_encode_events(encoder, &batch);
}

static void add(enum event_kind kind, const void *event, const char *name)
{
    batch_add(&batch, kind, event, bytes_of(name), NO_BYTES);
    if (batch_is_full(&batch))
        end_chunk();
}

static void begin(uint64_t thread, uint64_t time, uint64_t type, uint64_t key, const char *name)
{
    add(EVENT_NVTX_BEGIN,
        &(struct nvtx_begin_event){HEAD(1, time, 0), .thread = thread, .type = type, .key = key},
        name);
}

static void end(uint64_t thread, uint64_t time, uint64_t type, uint64_t key)
{
    add(EVENT_NVTX_END,
        &(struct nvtx_end_event){HEAD(1, time, 0), .thread = thread, .type = type, .key = key}, "");
}

static void launch(uint64_t process, uint64_t thread, uint64_t time, uint64_t correlation)
{
    add(EVENT_CALL,
        &(struct call_event){HEAD(process, time, 1), .correlation = correlation, .thread = thread},
        "launch");
}

static void kernel(uint64_t process, uint64_t device, uint64_t correlation, uint64_t start,
                   uint64_t duration)
{
    add(EVENT_KERNEL,
        &(struct kernel_event){
            .work = {HEAD(process, start, duration), .correlation = correlation, .device = device}},
        "k");
}

static void describe_device(uint32_t process, uint32_t id, const char uuid[16])
{
    Gpr__Device device = GPR__DEVICE__INIT;
    device.process = process;
    device.id = id;
    device.uuid = field_of_bytes((struct bytes){uuid, 16});
    struct buffer notes = {0};
    message_append(&notes, &LISTED_NOTE(devices, &device)->base);
    chunk_encode_notes(encoder, &notes);
    buffer_free(&notes);
}

static void load(void)
{
    end_chunk();
    int fd = memfd_create("capture", 0);
    assert_int_equal(write_all(fd, CAPTURE_MAGIC "\1\0\0\0\0\0\0\0", 16), 0);
    assert_int_equal(write_all(fd, chunks.data, chunks.size), 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    assert_int_equal(summary_load(&summary, path, &(struct error){0}), 0);
    close(fd);
}

static const struct group *range(const char *name)
{
    static const struct group absent;
    uint64_t id = names_find(&summary.timeline.names, bytes_of(name));
    for (size_t i = 0; i < summary.ranges.count; i++)
        if (summary.ranges.list[i].first.nvtx_begin.name == id)
            return &summary.ranges.list[i];
    assert_string_equal(name, "a range in the capture");
    return &absent;
}

TEST(work_is_charged_to_the_ranges_around_its_launch_in_whatever_order_chunks_come)
{
    kernel(1, 0, 1, 5000, 100);
    kernel(1, 0, 2, 6000, 20);
    kernel(1, 0, 3, 7000, 3);
    kernel(1, 0, 4, 8000, 1000);
    kernel(2, 0, 1, 9000, 10000);
    kernel(1, 0, 99, 9500, 1);
    end_chunk();
    launch(1, 7, 25, 1);
    launch(1, 7, 35, 2);
    launch(1, 7, 55, 3);
    launch(1, 8, 26, 4); /* another thread */
    launch(2, 7, 27, 1); /* another process, with the same ids */
    end_chunk();
    begin(7, 10, PUSHED, 0, "outer");
    begin(7, 15, PUSHED, 1, "outer");
    begin(7, 20, PUSHED, 2, "inner");
    begin(7, 22, STARTED, 1, "async");
    end(7, 30, PUSHED, 2);
    end(7, 40, PUSHED, 1);
    end(7, 50, PUSHED, 0);
    end(8, 60, STARTED, 1);
    load();

    assert_int_equal(summary.counts.kernels, 6);
    assert_int_equal(summary.counts.linked_kernels, 5);
    assert_int_equal(range("inner")->gpu_ns, 100);
    assert_int_equal(range("outer")->gpu_ns, 120);
    assert_int_equal(range("outer")->durations.total_ns, 40 + 25);
    assert_int_equal(range("async")->gpu_ns, 123);
}

TEST(a_kernel_that_seems_to_precede_its_launch_is_linked)
{
    kernel(1, 0, 1, 1000, 5);
    end_chunk();
    launch(1, 7, 900000, 1);
    load();
    assert_int_equal(summary.counts.linked_kernels, 1);
}

TEST(a_lost_pop_leaves_a_range_open_and_the_rest_right)
{
    begin(7, 10, PUSHED, 0, "outer");
    begin(7, 20, PUSHED, 1, "lost");
    end(7, 50, PUSHED, 0);
    end(7, 55, PUSHED, 0);
    begin(7, 60, PUSHED, 0, "lost");
    begin(7, 70, PUSHED, 0, "next");
    end(7, 75, PUSHED, 0);
    load();
    assert_int_equal(range("outer")->durations.total_ns, 40);
    assert_int_equal(range("next")->durations.total_ns, 5);
    assert_int_equal(range("lost")->durations.count, 0);
    assert_int_equal(range("lost")->unfinished, 2);
}

TEST(busy_time_counts_overlap_once_on_each_gpu_however_processes_number_them)
{
    describe_device(1, 0, "first GPU's uuid");
    describe_device(1, 1, "other GPU's uuid");
    describe_device(2, 0, "other GPU's uuid");
    kernel(1, 0, 1, 100, 50);
    kernel(1, 0, 2, 110, 10);
    kernel(1, 0, 3, 200, 10);
    kernel(1, 1, 4, 100, 30);
    kernel(2, 0, 1, 120, 30);
    load();
    assert_int_equal(summary.gpu_count, 2);
    assert_int_equal(summary.gpu_uses[0].busy_ns, 60);
    assert_int_equal(summary.gpu_uses[1].busy_ns, 50);
}

TEST(a_run_longer_than_the_launch_window_stays_linked_and_its_percentiles_close)
{
    const uint64_t count = 2 * (uint64_t)LAUNCH_WINDOW;
    for (uint64_t i = 1; i <= count; i++) {
        launch(1, 7, i * 1000, i);
        kernel(1, 0, i, i * 1000 + 500000, i);
    }
    load();
    assert_int_equal(summary.counts.linked_kernels, count);
    for (unsigned percent = 1; percent <= 100; percent++) {
        uint64_t exact = count * percent / 100;
        assert_in_range(durations_percentile(&summary.kernels.list[0].durations, percent),
                        exact - exact / 125, exact + exact / 125);
    }
}

TEST(kernel_names_lose_their_least_telling_parts_first)
{
    const char *name =
        "void at::(anonymous namespace)::fill<4, c10::Pair<ns::A<int>, B> >(int, f(*)())";
    assert_text(kernel_name_shortened(name, 200), name + strlen("void "));
    assert_text(kernel_name_shortened(name, 65),
                "at::(anonymous namespace)::fill<4, c10::Pair<ns::A<int>, B> >");
    assert_text(kernel_name_shortened(name, 40), "fill<4, Pair<A<int>, B> >");
    assert_text(kernel_name_shortened(name, 10), "fill<4, Pair<> >");
    assert_text(kernel_name_demangled(bytes_of("_Z3addPf")), "add(float*)");
    assert_text(kernel_name_demangled(bytes_of("f")), "f");
    assert_text(kernel_name_demangled(bytes_of("_Z9")), "_Z9");
}

#define CAPTURE_TEST(name) cmocka_unit_test_setup_teardown(name, start_capture, free_capture)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(work_is_charged_to_the_ranges_around_its_launch_in_whatever_order_chunks_come),
        CAPTURE_TEST(a_kernel_that_seems_to_precede_its_launch_is_linked),
        CAPTURE_TEST(a_lost_pop_leaves_a_range_open_and_the_rest_right),
        CAPTURE_TEST(busy_time_counts_overlap_once_on_each_gpu_however_processes_number_them),
        CAPTURE_TEST(a_run_longer_than_the_launch_window_stays_linked_and_its_percentiles_close),
        cmocka_unit_test(kernel_names_lose_their_least_telling_parts_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
