/* The tracer's side of the ring. A writer belongs to one thread, and never blocks. */
#ifndef AGENT_RING_WRITER_H
#define AGENT_RING_WRITER_H

#include "agent/ring/ring.h"
#include "base/bytes.h"

/* Start one as {.ring = ring}. */
struct ring_writer {
    struct ring *ring;
    bool has_slot;
    uint32_t slot;
    uint32_t used;
};

/* False if the record was dropped. A dropped event is counted. */
bool ring_write(struct ring_writer *writer, unsigned kind, struct bytes fields, struct bytes name,
                struct bytes domain);
void ring_count_drop(struct ring_writer *writer);
/* Gives the writer's slot to the agent. */
void ring_seal(struct ring_writer *writer);

#define FIELDS_OF(record) ((struct bytes){&(record), sizeof(record)})

#endif
