/* The agent's side of the ring. The app can scribble on it, so all is copied, then checked. */
#ifndef AGENT_RING_READER_H
#define AGENT_RING_READER_H

#include "agent/ring/ring.h"
#include "base/bytes.h"

struct record {
    unsigned kind;
    union {
        union event event;
        struct thread_record thread;
        struct device_record device;
    };
    struct bytes name;
    struct bytes domain;
};

struct ring_snapshot {
    uint64_t dropped_ring_full;
    uint64_t dropped_by_cupti;
    bool has_uncounted_loss;
    enum cuda_phase cuda_phase;
    struct cuda_setup cuda; /* its strings are terminated */
};

struct ring_reader;

typedef void record_handler(void *context, struct record *record);

/* NULL unless `fd` is a ring sealed against shrinking. The descriptor can then be closed. */
struct ring_reader *ring_reader_open(int fd);
void ring_reader_close(struct ring_reader *reader);

/* Hands over each new record, and returns how many there were. */
size_t ring_drain(struct ring_reader *reader, record_handler *handle, void *context);
void ring_snapshot(const struct ring_reader *reader, struct ring_snapshot *snapshot);

#endif
