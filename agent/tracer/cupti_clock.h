/* Converts CUPTI's clock, which is wall time, to the monotonic clock. Thread-safe. */
#ifndef AGENT_TRACER_CUPTI_CLOCK_H
#define AGENT_TRACER_CUPTI_CLOCK_H

#include <stdint.h>

/* Reads both clocks now, and returns what to subtract from a CUPTI time. */
uint64_t cupti_clock_offset_ns(void);

#endif
