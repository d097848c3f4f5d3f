#include "host/analysis/durations.h"

#include <stdlib.h>

#include "base/alloc.h"

enum {
    EXACT_COUNT = 2048,
    STEP_BITS = 6, /* each doubling of the value has 64 buckets */
    STEPS = 1 << STEP_BITS,
    BUCKET_COUNT = (64 - STEP_BITS + 1) * STEPS,
};

static size_t bucket_of(uint64_t ns)
{
    if (ns < STEPS)
        return (size_t)ns;
    unsigned shift = 63U - (unsigned)__builtin_clzll(ns) - STEP_BITS;
    return (size_t)shift * STEPS + (size_t)(ns >> shift);
}

static uint64_t middle_of(size_t bucket)
{
    if (bucket < STEPS)
        return bucket;
    size_t shift = bucket / STEPS - 1;
    return ((uint64_t)(bucket - shift * STEPS) << shift) + (UINT64_C(1) << shift) / 2;
}

void durations_add(struct durations *durations, uint64_t ns)
{
    if (durations->count == 0 || ns < durations->min_ns)
        durations->min_ns = ns;
    if (ns > durations->max_ns)
        durations->max_ns = ns;
    durations->total_ns += ns;

    if (durations->count < EXACT_COUNT) {
        *ARRAY_PUSH(durations->cells, durations->count) = ns;
        return;
    }
    if (durations->count == EXACT_COUNT) {
        uint64_t *counts = xcalloc(BUCKET_COUNT, sizeof *counts);
        for (size_t i = 0; i < EXACT_COUNT; i++)
            counts[bucket_of(durations->cells[i])]++;
        free(durations->cells);
        durations->cells = counts;
    }
    durations->cells[bucket_of(ns)]++;
    durations->count++;
}

static int ascending(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

uint64_t durations_percentile(const struct durations *durations, unsigned percent)
{
    uint64_t rank = (durations->count * percent + 99) / 100;
    if (rank == 0)
        return durations->min_ns;
    if (durations->count <= EXACT_COUNT) {
        qsort(durations->cells, durations->count, sizeof *durations->cells, ascending);
        return durations->cells[rank - 1];
    }
    size_t bucket = 0;
    for (uint64_t seen = durations->cells[0]; seen < rank; seen += durations->cells[bucket])
        bucket++;
    uint64_t ns = middle_of(bucket);
    return ns < durations->min_ns   ? durations->min_ns
           : ns > durations->max_ns ? durations->max_ns
                                    : ns;
}

void durations_free(struct durations *durations)
{
    free(durations->cells);
    *durations = (struct durations){0};
}
