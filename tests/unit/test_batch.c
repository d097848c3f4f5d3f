#include "tests/unit/unit.h"

#include "proto/batch.h"
#include "proto/capture.pb-c.h"
#include "proto/message.h"

#define assert_column(message, type, field)                                                    \
    assert_int_equal(                                                                          \
        protobuf_c_message_descriptor_get_field_by_name(&gpr__##message##__descriptor, #field) \
            ->id,                                                                              \
        offsetof(struct type, field) / sizeof(uint64_t) + 1)

TEST(the_structs_have_the_columns_of_the_schema)
{
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        const ProtobufCMessageDescriptor *table =
            gpr__events__descriptor.fields[kind + 1].descriptor;
        assert_int_equal(table->n_fields, event_layouts[kind].column_count);
    }
    assert_column(kernels, gpu_work, unfinished);
    assert_column(kernels, kernel_event, name);
    assert_column(kernels, kernel_event, registers);
    assert_column(copies, copy_event, target_memory);
    assert_column(memsets, memset_event, value);
    assert_column(allocations, allocation_event, address);
    assert_column(syncs, sync_event, stream);
    assert_column(calls, call_event, role);
    assert_column(nvtx_begins, nvtx_begin_event, name);
    assert_column(nvtx_ends, nvtx_end_event, domain);
}

static void add_random_event(struct batch *batch)
{
    union event event;
    for (size_t column = 0; column < EVENT_MAX_COLUMNS; column++)
        event.columns[column] = next_random() % 3 ? next_random() >> next_random() % 64 : 0;
    uint64_t name = next_random() % 300;
    batch_add(batch, next_random() % EVENT_KIND_COUNT, &event, (struct bytes){&name, name % 9},
              (struct bytes){&name, name % 2});
}

TEST(any_events_come_back_unchanged_and_sorted)
{
    for (int round = 0; round < 300; round++) {
        struct batch sent = {0};
        struct batch received = {0};
        struct buffer packed = {0};
        for (uint64_t count = 1 + next_random() % (round % 2 ? 10 : 2000); count > 0; count--)
            add_random_event(&sent);
        uint64_t first_ns = batch_encode(&sent, &packed);
        assert_true(batch_decode(&received, (struct bytes){packed.data, packed.size}));

        assert_int_equal(received.event_count, sent.event_count);
        assert_memory_equal(received.names.text.data, sent.names.text.data, sent.names.text.size);
        for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
            assert_memory_equal(received.rows[kind].data, sent.rows[kind].data,
                                sent.rows[kind].size);
            for (size_t row = 0; row < batch_row_count(&received, kind); row++)
                assert_true(batch_row(&received, kind, row)[0] >=
                            (row ? batch_row(&received, kind, row - 1)[0] : first_ns));
        }
        batch_free(&sent);
        batch_free(&received);
        buffer_free(&packed);
    }
}

static bool decodes(Gpr__Calls *calls)
{
    Gpr__Events events = GPR__EVENTS__INIT;
    events.calls = calls;
    struct buffer packed = {0};
    struct batch batch = {0};
    message_append(&packed, &events.base);
    bool valid = batch_decode(&batch, (struct bytes){packed.data, packed.size});
    batch_free(&batch);
    buffer_free(&packed);
    return valid;
}

TEST(malformed_tables_are_refused)
{
    static int64_t values[BATCH_MAX_EVENTS + 1] = {1};
    Gpr__Calls calls = GPR__CALLS__INIT;
    calls.start_ns = calls.thread = calls.name = values;
    calls.n_start_ns = calls.n_thread = 2;
    assert_true(decodes(&calls));
    calls.n_name = 2; /* name 1 is not in the table of names */
    assert_false(decodes(&calls));
    calls.n_name = 0;
    calls.n_thread = 1;
    assert_false(decodes(&calls));
    calls.n_start_ns = calls.n_thread = BATCH_MAX_EVENTS + 1;
    assert_false(decodes(&calls));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_structs_have_the_columns_of_the_schema),
        cmocka_unit_test(any_events_come_back_unchanged_and_sorted),
        cmocka_unit_test(malformed_tables_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
