/* Turns CUPTI's activity records into ring records. */
#ifndef AGENT_TRACER_ACTIVITY_H
#define AGENT_TRACER_ACTIVITY_H

#include "agent/ring/writer.h"
#include "agent/tracer/cupti_abi.h"
#include "proto/capture.pb-c.h"

struct translation {
    struct ring_writer *writer;
    Gpr__TraceLevel level;
    uint64_t clock_offset_ns;
    uint32_t ignored_thread; /* the tracer's own, whose calls are not the app's */
};

/* `size` is the record's size in this CUPTI. */
void translate_activity(const struct translation *translation, const void *record, size_t size);

#endif
