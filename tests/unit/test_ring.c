#include "tests/unit/unit.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/ring/reader.h"
#include "agent/ring/writer.h"
#include "agent/tracer/activity.h"
#include "agent/tracer/calls.h"

enum {
    WRITERS = 4,
    EVENTS_EACH = 300000,
};

static struct ring *ring;
static struct ring_reader *reader;
static struct record last_record;
static _Atomic int running_writers;

static int open_ring(void **state)
{
    (void)state;
    int fd = memfd_create("ring", MFD_ALLOW_SEALING);
    assert_int_equal(ftruncate(fd, sizeof *ring), 0);
    assert_null(ring_reader_open(fd)); /* it could still be shrunk under the reader */
    assert_int_equal(fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK), 0);
    ring = mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    reader = ring_reader_open(fd);
    close(fd);
    return !reader;
}

static int close_ring(void **state)
{
    (void)state;
    ring_reader_close(reader);
    return munmap(ring, sizeof *ring);
}

static void *write_events(void *unused)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz";
    struct ring_writer writer = {.ring = ring};
    for (uint64_t i = 0; i < EVENTS_EACH; i++) {
        struct call_event call = {.correlation = i, .result = ~i};
        ring_write(&writer, EVENT_CALL, FIELDS_OF(call), (struct bytes){letters, i % 27}, NO_BYTES);
    }
    running_writers--;
    return unused;
}

static void check_event(void *context, struct record *record)
{
    (void)context;
    assert_int_equal(record->event.call.result, ~record->event.call.correlation);
    assert_int_equal(record->name.size, record->event.call.correlation % 27);
    assert_memory_equal(record->name.data, "abcdefghijklmnopqrstuvwxyz", record->name.size);
}

TEST(every_event_arrives_whole_or_is_counted)
{
    pthread_t threads[WRITERS];
    running_writers = WRITERS;
    for (int i = 0; i < WRITERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, write_events, NULL), 0);
    size_t received = 0;
    while (running_writers > 0)
        received += ring_drain(reader, check_event, NULL);
    for (int i = 0; i < WRITERS; i++)
        pthread_join(threads[i], NULL);
    received += ring_drain(reader, check_event, NULL);

    struct ring_snapshot snapshot;
    ring_snapshot(reader, &snapshot);
    assert_int_equal(received + snapshot.dropped_ring_full, WRITERS * EVENTS_EACH);
    assert_false(snapshot.has_uncounted_loss);
}

static void keep_record(void *context, struct record *record)
{
    (void)context;
    last_record = *record;
}

TEST(scribbles_are_survived_and_noticed)
{
    for (int round = 0; round < 300; round++) {
        struct ring_writer writer = {.ring = ring};
        for (int i = 0; i < 20; i++)
            ring_write(&writer, EVENT_CALL, FIELDS_OF((struct call_event){.thread = 1}),
                       bytes_of("x"), NO_BYTES);
        for (int i = 0; i < 40; i++)
            ring->slots[writer.slot][next_random() % writer.used] = (uint8_t)next_random();
        ring_seal(&writer);
        ((uint8_t *)ring)[next_random() % offsetof(struct ring, fill[4])] = (uint8_t)next_random();
        ring_drain(reader, keep_record, NULL);
    }
    struct ring_snapshot snapshot;
    ring_snapshot(reader, &snapshot);
    assert_true(snapshot.has_uncounted_loss);
}

/* No recording has one: it takes two GPUs. */
TEST(a_peer_copy_is_translated_with_or_without_its_graph_fields)
{
    struct ring_writer writer = {.ring = ring};
    struct translation translation = {.writer = &writer, .clock_offset_ns = 1000};
    struct activity_copy copy = {
        .kind = ACTIVITY_PEER_COPY,
        .direction = GPR__COPY_DIRECTION__COPY_PEER_TO_PEER,
        .transfer = {.bytes = 64, .start = 1500, .end = 1700, .device = 1},
        .peer = {.source_device = 1, .target_device = 2, .correlation = 77, .graph = 5}};
    const size_t sizes[] = {sizeof copy, offsetof(struct activity_copy, peer.graph_node)};
    for (size_t i = 0; i < 2; i++) {
        translate_activity(&translation, &copy, sizes[i]);
        assert_int_equal(ring_drain(reader, keep_record, NULL), 1);
        const struct copy_event *event = &last_record.event.copy;
        assert_int_equal(event->work.head.start_ns, 500);
        assert_int_equal(event->work.head.duration_ns, 200);
        assert_int_equal(event->work.correlation, 77);
        assert_int_equal(event->target_device, 2);
        assert_int_equal(event->work.graph, i == 0 ? 5 : 0);
    }
}

TEST(calls_are_told_apart_by_name)
{
    struct call_info info = describe_call("cudaMemcpyAsync_ptsz_v7000");
    assert_int_equal(info.name.size, strlen("cudaMemcpyAsync"));
    assert_int_equal(info.role, GPR__CALL_ROLE__ROLE_COPY);
    assert_int_equal(describe_call("cuLaunchKernelEx").role, GPR__CALL_ROLE__ROLE_LAUNCH);
    assert_int_equal(describe_call("cuLaunchHostFunc").role, GPR__CALL_ROLE__ROLE_ENQUEUE);
    assert_int_equal(describe_call("cuCtxSynchronize_v2").sync_type, GPR__SYNC_TYPE__SYNC_DEVICE);
    assert_int_equal(describe_call("cudaGraphAddMemcpyNode_v10000").role,
                     GPR__CALL_ROLE__ROLE_OTHER);
    assert_int_equal(describe_call("cudaGetDevice_v3020").role, GPR__CALL_ROLE__ROLE_OTHER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_event_arrives_whole_or_is_counted, open_ring,
                                        close_ring),
        cmocka_unit_test_setup_teardown(scribbles_are_survived_and_noticed, open_ring, close_ring),
        cmocka_unit_test_setup_teardown(a_peer_copy_is_translated_with_or_without_its_graph_fields,
                                        open_ring, close_ring),
        cmocka_unit_test(calls_are_told_apart_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
