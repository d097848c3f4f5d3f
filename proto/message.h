/* Moves bytes in and out of protobuf-c messages. */
#ifndef PROTO_MESSAGE_H
#define PROTO_MESSAGE_H

#include <protobuf-c/protobuf-c.h>

#include "base/buffer.h"
#include "base/bytes.h"

static inline struct bytes bytes_of_field(ProtobufCBinaryData field)
{
    return field.len ? (struct bytes){field.data, field.len} : NO_BYTES;
}

/* The field borrows the bytes, and is only for packing. */
static inline ProtobufCBinaryData field_of_bytes(struct bytes bytes)
{
    return (ProtobufCBinaryData){bytes.size, (uint8_t *)bytes.data};
}

static inline void message_append(struct buffer *out, const ProtobufCMessage *message)
{
    uint8_t *room = buffer_reserve(out, protobuf_c_message_get_packed_size(message));
    out->size += protobuf_c_message_pack(message, room);
}

#endif
