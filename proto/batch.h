/* The events of one chunk, as rows, and their coding as the columns of an Events message. */
#ifndef PROTO_BATCH_H
#define PROTO_BATCH_H

#include "base/buffer.h"
#include "base/names.h"
#include "proto/events.h"

enum {
    BATCH_MAX_EVENTS = 16384
};

/* A zeroed struct is an empty batch. */
struct batch {
    struct buffer rows[EVENT_KIND_COUNT];
    struct names names; /* what the name columns refer to */
    size_t event_count;
};

/* `event` is the struct for `kind`. Its name columns are ignored in favour of the arguments. */
void batch_add(struct batch *batch, enum event_kind kind, const void *event, struct bytes name,
               struct bytes domain);
bool batch_is_full(const struct batch *batch);
size_t batch_row_count(const struct batch *batch, enum event_kind kind);
const uint64_t *batch_row(const struct batch *batch, enum event_kind kind, size_t row);

/* Sorts the rows, appends the packed message to `out`, and returns the earliest start. */
uint64_t batch_encode(struct batch *batch, struct buffer *out);
/* Fills an empty batch. False if the message is malformed or over the limits. */
bool batch_decode(struct batch *batch, struct bytes message);

void batch_clear(struct batch *batch);
void batch_free(struct batch *batch);

#endif
