#include "proto/wire.h"

#include <errno.h>
#include <poll.h>

#include "base/files.h"
#include "proto/message.h"

enum {
    READ_BYTES = 256 << 10
};

void wire_init(struct wire *wire, int in_fd, int out_fd)
{
    *wire = (struct wire){.in_fd = in_fd, .out_fd = out_fd};
    fd_set_nonblocking(in_fd);
    fd_set_nonblocking(out_fd);
}

static void release_item(struct wire *wire)
{
    if (wire->received)
        gpr__control__free_unpacked(wire->received, NULL);
    wire->received = NULL;
    buffer_consume(&wire->in, wire->taken_bytes);
    wire->taken_bytes = 0;
}

void wire_free(struct wire *wire)
{
    release_item(wire);
    buffer_free(&wire->in);
    buffer_free(&wire->out);
}

void wire_queue(struct wire *wire, const Gpr__Control *message)
{
    struct buffer packed = {0};
    message_append(&packed, &message->base);
    struct chunk_header header = {.type = CHUNK_CONTROL, .plain_bytes = (uint32_t)packed.size};
    chunk_append(&wire->out, header, (struct bytes){packed.data, packed.size});
    buffer_free(&packed);
}

void wire_queue_failure(struct wire *wire, const struct error *error, uint32_t exit_code)
{
    Gpr__Failure failure = GPR__FAILURE__INIT;
    failure.cause = (char *)error->cause;
    failure.fix = (char *)error->fix;
    failure.exit_code = exit_code;
    wire_queue(wire, CONTROL(FAILURE, failure, &failure));
}

static int broken(struct wire *wire, const char *cause, struct error *error)
{
    wire->is_broken = true;
    return fail(error, "%s", cause);
}

static int check_transfer(struct wire *wire, ssize_t count, struct error *error)
{
    if (count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR)))
        return 0;
    return broken(wire, "the connection was lost", error);
}

int wire_read(struct wire *wire, struct error *error)
{
    release_item(wire);
    return check_transfer(wire, buffer_read(&wire->in, wire->in_fd, READ_BYTES), error);
}

int wire_write(struct wire *wire, struct error *error)
{
    if (wire->out.size == 0)
        return 0;
    return check_transfer(wire, buffer_write(&wire->out, wire->out_fd, wire->out.size), error);
}

int wire_take(struct wire *wire, struct wire_item *item, struct error *error)
{
    static const char damaged[] = "damaged data arrived over the connection";
    release_item(wire);
    struct chunk_header header;
    if (wire->in.size < CHUNK_HEADER_BYTES)
        return 0;
    if (!chunk_parse_header(wire->in.data, &header))
        return broken(wire, damaged, error);
    if (wire->in.size - CHUNK_HEADER_BYTES < header.stored_bytes)
        return 0;
    const uint8_t *payload = wire->in.data + CHUNK_HEADER_BYTES;
    if (!chunk_payload_is_intact(&header, payload))
        return broken(wire, damaged, error);

    wire->taken_bytes = CHUNK_HEADER_BYTES + (size_t)header.stored_bytes;
    if (header.type == CHUNK_CONTROL) {
        wire->received = gpr__control__unpack(NULL, header.stored_bytes, payload);
        if (!wire->received)
            return broken(wire, damaged, error);
    }
    *item = (struct wire_item){wire->received, {wire->in.data, wire->taken_bytes}};
    return 1;
}

static void wait_for(int fd, short events)
{
    poll(&(struct pollfd){.fd = fd, .events = events}, 1, -1);
}

int wire_flush(struct wire *wire, struct error *error)
{
    while (wire->out.size > 0) {
        wait_for(wire->out_fd, POLLOUT);
        if (wire_write(wire, error) < 0)
            return -1;
    }
    return 0;
}

const Gpr__Control *wire_receive(struct wire *wire, struct error *error)
{
    if (wire_flush(wire, error) < 0)
        return NULL;
    struct wire_item item;
    int taken = 0;
    while ((taken = wire_take(wire, &item, error)) == 0) {
        wait_for(wire->in_fd, POLLIN);
        if (wire_read(wire, error) < 0)
            return NULL;
    }
    if (taken > 0 && !item.control)
        broken(wire, "events arrived outside a run", error);
    return taken > 0 ? item.control : NULL;
}

const Gpr__Control *wire_expect(struct wire *wire, Gpr__Control__BodyCase expected,
                                struct error *error)
{
    const Gpr__Control *message = wire_receive(wire, error);
    if (!message || message->body_case == expected)
        return message;
    wire_reject(wire, message, error);
    return NULL;
}

int wire_reject(struct wire *wire, const Gpr__Control *message, struct error *error)
{
    if (message->body_case != GPR__CONTROL__BODY_FAILURE)
        return broken(wire, "a message arrived out of turn", error);
    error_set_cause(error, "%s", message->failure->cause);
    return suggest(error, "%s", message->failure->fix);
}
