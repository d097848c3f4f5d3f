#include "proto/streams.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/files.h"

enum {
    READ_BYTES = 65536
};

static bool has_room(const struct stream *source)
{
    return source->uncredited_bytes + READ_BYTES <= STREAM_WINDOW_BYTES;
}

void streams_prepare_poll(const struct streams *streams, struct pollfd polled[STREAM_COUNT])
{
    for (int i = 0; i < STREAM_COUNT; i++) {
        const struct stream *stream = &streams->stream[i];
        bool wanted = stream->is_source ? has_room(stream) : stream->pending.size > 0;
        polled[i] = (struct pollfd){.fd = wanted ? stream->fd : -1,
                                    .events = stream->is_source ? POLLIN : POLLOUT};
    }
}

static void close_and_tell(struct streams *streams, uint32_t number)
{
    fd_close(&streams->stream[number].fd);
    buffer_clear(&streams->stream[number].pending);
    Gpr__StreamClosed closed = GPR__STREAM_CLOSED__INIT;
    closed.stream = number;
    wire_queue(streams->wire, CONTROL(STREAM_CLOSED, stream_closed, &closed));
}

static bool should_retry(ssize_t count)
{
    return count < 0 && (errno == EAGAIN || errno == EINTR);
}

static void read_source(struct streams *streams, uint32_t number)
{
    struct stream *source = &streams->stream[number];
    uint8_t block[READ_BYTES];
    ssize_t count = read(source->fd, block, sizeof block);
    if (count > 0) {
        Gpr__StreamData data = GPR__STREAM_DATA__INIT;
        data.stream = number;
        data.data = (ProtobufCBinaryData){(size_t)count, block};
        wire_queue(streams->wire, CONTROL(STREAM_DATA, stream_data, &data));
        source->uncredited_bytes += (size_t)count;
    } else if (!should_retry(count)) {
        close_and_tell(streams, number);
    }
}

static void write_sink(struct streams *streams, uint32_t number)
{
    struct stream *sink = &streams->stream[number];
    Gpr__StreamCredit credit = GPR__STREAM_CREDIT__INIT;
    credit.stream = number;
    do {
        /* A pipe that polls as writable takes PIPE_BUF bytes without blocking. */
        size_t size = sink->pending.size < PIPE_BUF ? sink->pending.size : PIPE_BUF;
        ssize_t count = write(sink->fd, sink->pending.data, size);
        if (should_retry(count))
            break;
        if (count <= 0) {
            sink->write_errno = errno == EPIPE ? 0 : errno;
            close_and_tell(streams, number);
            return;
        }
        sink->is_mid_line = sink->pending.data[count - 1] != '\n';
        buffer_consume(&sink->pending, (size_t)count);
        credit.bytes += (uint32_t)count;
    } while (sink->pending.size > 0 &&
             poll(&(struct pollfd){.fd = sink->fd, .events = POLLOUT}, 1, 0) > 0);

    wire_queue(streams->wire, CONTROL(STREAM_CREDIT, stream_credit, &credit));
    if (sink->has_ended && sink->pending.size == 0)
        fd_close(&sink->fd);
}

void streams_move(struct streams *streams, const struct pollfd polled[STREAM_COUNT])
{
    for (uint32_t i = 0; i < STREAM_COUNT; i++) {
        if (!polled[i].revents || streams->stream[i].fd < 0)
            continue;
        if (streams->stream[i].is_source)
            read_source(streams, i);
        else
            write_sink(streams, i);
    }
}

static bool accept_data(struct stream *sink, ProtobufCBinaryData data)
{
    if (sink->is_source || data.len > STREAM_WINDOW_BYTES - sink->pending.size)
        return false;
    if (sink->fd >= 0)
        buffer_append(&sink->pending, data.data, data.len);
    return true;
}

static bool accept_credit(struct stream *source, uint32_t bytes)
{
    if (bytes > source->uncredited_bytes)
        return false;
    source->uncredited_bytes -= bytes;
    return true;
}

static bool accept_close(struct stream *stream)
{
    stream->has_ended = true;
    if (stream->pending.size == 0)
        fd_close(&stream->fd);
    return true;
}

bool streams_handle(struct streams *streams, const Gpr__Control *message)
{
    switch (message->body_case) {
    case GPR__CONTROL__BODY_STREAM_DATA:
        return message->stream_data->stream < STREAM_COUNT &&
               accept_data(&streams->stream[message->stream_data->stream],
                           message->stream_data->data);
    case GPR__CONTROL__BODY_STREAM_CREDIT:
        return message->stream_credit->stream < STREAM_COUNT &&
               accept_credit(&streams->stream[message->stream_credit->stream],
                             message->stream_credit->bytes);
    case GPR__CONTROL__BODY_STREAM_CLOSED:
        return message->stream_closed->stream < STREAM_COUNT &&
               accept_close(&streams->stream[message->stream_closed->stream]);
    default:
        return false;
    }
}

bool streams_await_data(const struct streams *streams)
{
    bool has_open_source = false;
    for (int i = 0; i < STREAM_COUNT; i++) {
        const struct stream *stream = &streams->stream[i];
        if (!stream->is_source || stream->fd < 0)
            continue;
        if (poll(&(struct pollfd){.fd = stream->fd, .events = POLLIN}, 1, 0) > 0)
            return false;
        has_open_source = true;
    }
    return has_open_source;
}

void streams_drop_waiting(struct streams *streams)
{
    for (uint32_t i = 0; i < STREAM_COUNT; i++)
        if (streams->stream[i].pending.size > 0)
            close_and_tell(streams, i);
}

void streams_close(struct streams *streams)
{
    for (int i = 0; i < STREAM_COUNT; i++) {
        fd_close(&streams->stream[i].fd);
        buffer_free(&streams->stream[i].pending);
    }
}
