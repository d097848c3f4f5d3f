/*
 * The distribution of a series of durations, in bounded memory. Percentiles are exact for up to
 * 2,048 values, and within 0.8% beyond that. A zeroed struct is empty.
 */
#ifndef HOST_ANALYSIS_DURATIONS_H
#define HOST_ANALYSIS_DURATIONS_H

#include <stdint.h>

struct durations {
    uint64_t count;
    uint64_t total_ns;
    uint64_t min_ns;
    uint64_t max_ns;
    uint64_t *cells; /* the values themselves, until they turn into a histogram's counts */
};

void durations_add(struct durations *durations, uint64_t ns);
/* By nearest rank: the smallest value that at least `percent` of them do not exceed. 0 if empty. */
uint64_t durations_percentile(const struct durations *durations, unsigned percent);
void durations_free(struct durations *durations);

#endif
