#include "agent/ring/writer.h"

static bool take_slot(struct ring_writer *writer)
{
    for (uint32_t word = 0; word < RING_SLOT_COUNT / 64; word++) {
        _Atomic uint64_t *taken = &writer->ring->taken[word];
        uint64_t bits = atomic_load_explicit(taken, memory_order_relaxed);
        while (bits != UINT64_MAX) {
            uint64_t lowest_free = ~bits & (bits + 1);
            /* Pairs with the release in free_slot(): the agent is done with the slot's bytes. */
            bits = atomic_fetch_or_explicit(taken, lowest_free, memory_order_acquire);
            if (!(bits & lowest_free)) {
                writer->slot = word * 64 + (uint32_t)__builtin_ctzll(lowest_free);
                writer->used = 0;
                writer->has_slot = true;
                return true;
            }
        }
    }
    return false;
}

/* Publishes the slot's bytes; drain_slot() holds the matching acquire. */
static void publish(const struct ring_writer *writer, uint32_t flags)
{
    atomic_store_explicit(&writer->ring->fill[writer->slot].used, writer->used | flags,
                          memory_order_release);
}

void ring_seal(struct ring_writer *writer)
{
    if (writer->has_slot)
        publish(writer, RING_SLOT_SEALED);
    writer->has_slot = false;
}

static uint16_t capped(size_t size)
{
    return (uint16_t)(size < RING_NAME_MAX_BYTES ? size : RING_NAME_MAX_BYTES);
}

static uint8_t *put(uint8_t *next, const void *bytes, size_t size)
{
    if (size)
        memcpy(next, bytes, size);
    return next + size;
}

void ring_count_drop(struct ring_writer *writer)
{
    atomic_fetch_add_explicit(&writer->ring->status.dropped_ring_full, 1, memory_order_relaxed);
}

bool ring_write(struct ring_writer *writer, unsigned kind, struct bytes fields, struct bytes name,
                struct bytes domain)
{
    struct record_header header = {(uint16_t)kind, (uint16_t)fields.size, capped(name.size),
                                   capped(domain.size)};
    uint32_t size = (uint32_t)record_size(&header);
    if (size > RING_SLOT_BYTES - writer->used)
        ring_seal(writer);
    if (!writer->has_slot && !take_slot(writer)) {
        if (kind < EVENT_KIND_COUNT)
            ring_count_drop(writer);
        return false;
    }

    uint8_t *next = writer->ring->slots[writer->slot] + writer->used;
    next = put(next, &header, sizeof header);
    next = put(next, fields.data, fields.size);
    next = put(next, name.data, header.name_bytes);
    put(next, domain.data, header.domain_bytes);
    writer->used += size;
    publish(writer, 0);
    return true;
}
