#include "proto/chunk.h"

#include <endian.h>

#include "base/hash.h"

struct stored_header {
    char magic[CHUNK_MAGIC_BYTES];
    uint32_t type;
    uint32_t stored_bytes;
    uint32_t plain_bytes;
    uint64_t sequence;
    uint64_t first_ns;
    uint32_t event_count;
    uint32_t reserved;
    uint32_t payload_checksum;
    uint32_t header_checksum;
};
_Static_assert(sizeof(struct stored_header) == CHUNK_HEADER_BYTES, "capture format");

static uint32_t checksum(const void *bytes, size_t size)
{
    return (uint32_t)hash_bytes(bytes, size, 0);
}

static uint32_t header_checksum(const struct stored_header *stored)
{
    return htole32(checksum(stored, offsetof(struct stored_header, header_checksum)));
}

void chunk_append(struct buffer *out, struct chunk_header header, struct bytes payload)
{
    struct stored_header stored = {
        .type = htole32(header.type),
        .stored_bytes = htole32((uint32_t)payload.size),
        .plain_bytes = htole32(header.plain_bytes),
        .sequence = htole64(header.sequence),
        .first_ns = htole64(header.first_ns),
        .event_count = htole32(header.event_count),
        .payload_checksum = htole32(checksum(payload.data, payload.size)),
    };
    memcpy(stored.magic, CHUNK_MAGIC, sizeof stored.magic);
    stored.header_checksum = header_checksum(&stored);
    buffer_append(out, &stored, sizeof stored);
    buffer_append(out, payload.data, payload.size);
}

bool chunk_parse_header(const uint8_t *bytes, struct chunk_header *header)
{
    struct stored_header stored;
    memcpy(&stored, bytes, sizeof stored);
    *header = (struct chunk_header){
        .type = le32toh(stored.type),
        .stored_bytes = le32toh(stored.stored_bytes),
        .plain_bytes = le32toh(stored.plain_bytes),
        .sequence = le64toh(stored.sequence),
        .first_ns = le64toh(stored.first_ns),
        .event_count = le32toh(stored.event_count),
        .payload_checksum = le32toh(stored.payload_checksum),
    };
    return memcmp(stored.magic, CHUNK_MAGIC, sizeof stored.magic) == 0 &&
           stored.header_checksum == header_checksum(&stored) &&
           header->stored_bytes <= CHUNK_MAX_BYTES && header->plain_bytes <= CHUNK_MAX_BYTES;
}

bool chunk_payload_is_intact(const struct chunk_header *header, const uint8_t *payload)
{
    return checksum(payload, header->stored_bytes) == header->payload_checksum;
}
