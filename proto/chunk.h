/* The framing of the wire and of the capture file: see docs/capture-format.md. */
#ifndef PROTO_CHUNK_H
#define PROTO_CHUNK_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/bytes.h"

#define CHUNK_MAGIC "GPRC"

enum {
    CHUNK_MAGIC_BYTES = 4,
    CHUNK_HEADER_BYTES = 48,
    CHUNK_MAX_BYTES = 16 << 20, /* of a payload, before or after compression */
};

enum chunk_type {
    CHUNK_CONTROL = 1, /* on the wire only: unnumbered and uncompressed */
    CHUNK_NOTES = 2,
    CHUNK_EVENTS = 3,
};

struct chunk_header {
    uint32_t type;
    uint32_t stored_bytes;
    uint32_t plain_bytes;
    uint64_t sequence;
    uint64_t first_ns; /* the earliest start among its events */
    uint32_t event_count;
    uint32_t payload_checksum;
};

/* Appends a header and the payload as given. Fills in stored_bytes and the checksums. */
void chunk_append(struct buffer *out, struct chunk_header header, struct bytes payload);

/* False unless the CHUNK_HEADER_BYTES at `bytes` are an undamaged header within the limits. */
bool chunk_parse_header(const uint8_t *bytes, struct chunk_header *header);
bool chunk_payload_is_intact(const struct chunk_header *header, const uint8_t *payload);

#endif
