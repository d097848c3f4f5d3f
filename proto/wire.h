/*
 * One end of the conversation between host and agent, over non-blocking descriptors. An event loop
 * uses wire_read, wire_write and wire_take; step-by-step exchanges use wire_flush and wire_expect.
 */
#ifndef PROTO_WIRE_H
#define PROTO_WIRE_H

#include "base/buffer.h"
#include "base/error.h"
#include "proto/chunk.h"
#include "proto/control.pb-c.h"

/* What the agent prints first. Anything before it came from the login shell. */
#define WIRE_GREETING "\n[gpremote agent]\n"

/* Evaluates to a pointer to a Control message with one field of its body set. */
#define CONTROL(CASE, field, value)                                              \
    (&(Gpr__Control){.base = PROTOBUF_C_MESSAGE_INIT(&gpr__control__descriptor), \
                     .body_case = GPR__CONTROL__BODY_##CASE,                     \
                     .field = (value)})

struct wire {
    int in_fd;
    int out_fd;
    struct buffer in;
    struct buffer out;
    bool is_broken;
    Gpr__Control *received;
    size_t taken_bytes;
};

/* Either a control message or a whole capture chunk, valid until the wire is next read. */
struct wire_item {
    const Gpr__Control *control;
    struct bytes chunk;
};

/* The descriptors, which may be one and the same, stay the caller's to close. */
void wire_init(struct wire *wire, int in_fd, int out_fd);
void wire_free(struct wire *wire);

void wire_queue(struct wire *wire, const Gpr__Control *message);
void wire_queue_failure(struct wire *wire, const struct error *error, uint32_t exit_code);

/* These move what they can without waiting, and fail once the other side is gone. */
int wire_read(struct wire *wire, struct error *error);
int wire_write(struct wire *wire, struct error *error);
/* Returns 1 with an item, 0 if no whole one has arrived, and -1 for damaged data. */
int wire_take(struct wire *wire, struct wire_item *item, struct error *error);

/* Waits until all that was queued is written. */
int wire_flush(struct wire *wire, struct error *error);
/* Flushes, then waits for a control message. NULL on failure. */
const Gpr__Control *wire_receive(struct wire *wire, struct error *error);
/* The same for one kind of message. A Failure from the other side becomes the error. */
const Gpr__Control *wire_expect(struct wire *wire, Gpr__Control__BodyCase expected,
                                struct error *error);
/* Turns a message that was not the expected one into the error, and returns -1. */
int wire_reject(struct wire *wire, const Gpr__Control *message, struct error *error);

#endif
