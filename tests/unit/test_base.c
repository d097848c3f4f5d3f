#include "tests/unit/unit.h"

#include "base/buffer.h"
#include "base/files.h"
#include "base/map.h"
#include "base/text.h"

TEST(a_map_agrees_with_an_array_through_sets_and_removals)
{
    static uint64_t model[40][50];
    struct map map = {0};
    for (int step = 0; step < 200000; step++) {
        uint64_t first = next_random() % 40;
        uint64_t second = next_random() % 50;
        assert_int_equal(map_get(&map, first, second), model[first][second]);
        model[first][second] = next_random() % 2 ? next_random() : 0;
        map_set(&map, first, second, model[first][second]);
    }
    map_free(&map);
}

TEST(a_buffer_is_a_queue_that_does_not_grow_for_ever)
{
    struct buffer buffer = {0};
    uint8_t written = 0;
    uint8_t read = 0;
    for (int step = 0; step < 20000; step++) {
        for (uint64_t count = next_random() % 100; count > 0; count--, written++)
            buffer_append(&buffer, &written, 1);
        for (; buffer.size > 500; buffer_consume(&buffer, 1))
            assert_int_equal(buffer.data[0], read++);
    }
    assert_true(buffer.capacity < 2000);
    buffer_free(&buffer);
}

TEST(only_valid_utf8_is_kept)
{
    assert_text(text_from_bytes(bytes_of("é世🚀\n")), "é世🚀\n");
    assert_text(text_from_bytes((struct bytes){"a\0b", 3}), "a\\x00b");
    assert_text(text_from_bytes(bytes_of("\xc0\xaf")), "\\xc0\\xaf");
    assert_text(text_from_bytes(bytes_of("\xed\xa0\x80")), "\\xed\\xa0\\x80");
    assert_text(text_from_bytes(bytes_of("\xf4\x90\x80\x80")), "\\xf4\\x90\\x80\\x80");
    assert_text(text_from_bytes(bytes_of("\xe4\xb8")), "\\xe4\\xb8");
    assert_text(text_for_terminal(bytes_of("\033\x7f\xc2\x9b")), "\\x1b\\x7f\\xc2\\x9b");
}

TEST(figures_round_into_the_next_unit)
{
    assert_string_equal(format_duration(999).text, "999 ns");
    assert_string_equal(format_duration(9996).text, "10.0 us");
    assert_string_equal(format_duration(999600).text, "1.00 ms");
    assert_string_equal(format_duration(7200000000000).text, "7200 s");
    assert_string_equal(format_bytes(2097152).text, "2.10 MB");
    assert_string_equal(format_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

TEST(paths_that_could_lead_outside_are_known)
{
    const char *outside[] = {"", "/a", "..", "../a", "a/..", "a/../b", "a//b", "./a", "a/"};
    for (size_t i = 0; i < sizeof outside / sizeof *outside; i++)
        assert_false(path_stays_inside(outside[i]));
    assert_true(path_stays_inside("a/.b/.../..c"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array_through_sets_and_removals),
        cmocka_unit_test(a_buffer_is_a_queue_that_does_not_grow_for_ever),
        cmocka_unit_test(only_valid_utf8_is_kept),
        cmocka_unit_test(figures_round_into_the_next_unit),
        cmocka_unit_test(paths_that_could_lead_outside_are_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
