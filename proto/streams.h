/*
 * Carries the app's input, output and errors over the wire. Each side holds three streams: a source
 * is read from a descriptor and sent, and a sink is received and written to one. Descriptors may
 * be blocking, since the host's are shared with other programs and cannot be changed.
 */
#ifndef PROTO_STREAMS_H
#define PROTO_STREAMS_H

#include <poll.h>

#include "proto/wire.h"

enum {
    STREAM_COUNT = 3,
    STREAM_WINDOW_BYTES = 512 << 10,
};

struct stream {
    int fd; /* owned; -1 once closed */
    bool is_source;
    size_t uncredited_bytes; /* of a source */
    struct buffer pending;   /* of a sink */
    bool has_ended;          /* of a sink: close it once it is empty */
    int write_errno;         /* of a sink that failed other than by losing its reader */
    bool is_mid_line;        /* of a sink: the last byte written was not a newline */
};

struct streams {
    struct wire *wire;
    struct stream stream[STREAM_COUNT];
};

/* Fills in what to poll for. An entry's fd is -1 when there is nothing to wait for. */
void streams_prepare_poll(const struct streams *streams, struct pollfd polled[STREAM_COUNT]);
/* Moves what poll found ready. */
void streams_move(struct streams *streams, const struct pollfd polled[STREAM_COUNT]);
/* Returns false if the message is not about a stream, or breaks the rules. */
bool streams_handle(struct streams *streams, const Gpr__Control *message);
/* True if a source is open and none has anything left to read just now. */
bool streams_await_data(const struct streams *streams);
/* Gives up on each sink that has data waiting, as if its reader had gone. */
void streams_drop_waiting(struct streams *streams);
void streams_close(struct streams *streams);

#endif
