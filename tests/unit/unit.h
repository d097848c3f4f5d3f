/* cmocka, with the headers that it wants first, and repeatable random numbers. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#undef fail /* base/error.h has its own */

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_text(owned, expected)          \
    do {                                      \
        char *text_ = (owned);                \
        assert_string_equal(text_, expected); \
        free(text_);                          \
    } while (0)

static inline uint64_t next_random(void)
{
    static uint64_t seed = 88172645463325252U;
    seed ^= seed << 13;
    seed ^= seed >> 7;
    seed ^= seed << 17;
    return seed;
}

#endif
