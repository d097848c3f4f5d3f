#include "agent/ring/reader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/alloc.h"

struct ring_reader {
    struct ring *ring;
    uint32_t consumed[RING_SLOT_COUNT];
    bool saw_garbage;
};

struct ring_reader *ring_reader_open(int fd)
{
    struct stat status;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &status) < 0 ||
        status.st_size != sizeof(struct ring))
        return NULL;
    void *ring = mmap(NULL, sizeof(struct ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (ring == MAP_FAILED)
        return NULL;
    struct ring_reader *reader = xcalloc(1, sizeof *reader);
    reader->ring = ring;
    return reader;
}

void ring_reader_close(struct ring_reader *reader)
{
    if (reader)
        munmap(reader->ring, sizeof *reader->ring);
    free(reader);
}

static size_t field_bytes_of(unsigned kind)
{
    if (kind < EVENT_KIND_COUNT)
        return event_layouts[kind].column_count * sizeof(uint64_t);
    return kind == RECORD_THREAD ? sizeof(struct thread_record) : sizeof(struct device_record);
}

/* Returns the record's size, or 0 if the bytes are not a record. */
static size_t parse_record(const uint8_t *bytes, size_t size, struct record *record)
{
    struct record_header header;
    if (size < sizeof header)
        return 0;
    memcpy(&header, bytes, sizeof header);
    if (header.kind >= RECORD_KIND_COUNT || header.field_bytes != field_bytes_of(header.kind) ||
        record_size(&header) > size)
        return 0;
    const uint8_t *name = bytes + sizeof header + header.field_bytes;
    record->kind = header.kind;
    memcpy(&record->event, bytes + sizeof header, header.field_bytes);
    record->name = (struct bytes){name, header.name_bytes};
    record->domain = (struct bytes){name + header.name_bytes, header.domain_bytes};
    return record_size(&header);
}

static void free_slot(struct ring_reader *reader, uint32_t slot)
{
    reader->consumed[slot] = 0;
    atomic_store_explicit(&reader->ring->fill[slot].used, 0, memory_order_relaxed);
    /* Pairs with the acquire in take_slot(). */
    atomic_fetch_and_explicit(&reader->ring->taken[slot / 64], ~(UINT64_C(1) << slot % 64),
                              memory_order_release);
}

static size_t drain_slot(struct ring_reader *reader, uint32_t slot, record_handler *handle,
                         void *context)
{
    /* Pairs with the release in publish(). */
    uint32_t fill = atomic_load_explicit(&reader->ring->fill[slot].used, memory_order_acquire);
    uint32_t used = fill & ~RING_SLOT_SEALED;
    uint32_t start = reader->consumed[slot];
    uint8_t copy[RING_SLOT_BYTES];
    size_t size = 0;
    if (used < start || used > RING_SLOT_BYTES) {
        reader->saw_garbage = true;
    } else {
        size = used - start;
        memcpy(copy, reader->ring->slots[slot] + start, size);
        reader->consumed[slot] = used;
    }
    if (fill & RING_SLOT_SEALED)
        free_slot(reader, slot);

    size_t count = 0;
    for (size_t offset = 0; offset < size; count++) {
        struct record record;
        size_t parsed = parse_record(copy + offset, size - offset, &record);
        if (parsed == 0) {
            reader->saw_garbage = true;
            break;
        }
        handle(context, &record);
        offset += parsed;
    }
    return count;
}

size_t ring_drain(struct ring_reader *reader, record_handler *handle, void *context)
{
    size_t count = 0;
    for (uint32_t word = 0; word < RING_SLOT_COUNT / 64; word++) {
        uint64_t taken = atomic_load_explicit(&reader->ring->taken[word], memory_order_relaxed);
        for (; taken; taken &= taken - 1)
            count +=
                drain_slot(reader, word * 64 + (uint32_t)__builtin_ctzll(taken), handle, context);
    }
    return count;
}

void ring_snapshot(const struct ring_reader *reader, struct ring_snapshot *snapshot)
{
    struct ring_status *status = &reader->ring->status;
    /* Pairs with the tracer's store of the phase, which follows its writes to `cuda`. */
    uint32_t phase = atomic_load(&status->cuda_phase);
    *snapshot = (struct ring_snapshot){
        .dropped_ring_full = atomic_load(&status->dropped_ring_full),
        .dropped_by_cupti = atomic_load(&status->dropped_by_cupti),
        .has_uncounted_loss =
            atomic_load(&status->has_uncounted_loss) || reader->saw_garbage || phase > CUDA_FLUSHED,
        .cuda_phase = phase > CUDA_FLUSHED ? CUDA_UNUSED : (enum cuda_phase)phase,
    };
    if (snapshot->cuda_phase <= CUDA_STARTING)
        return;
    snapshot->cuda = status->cuda;
    snapshot->cuda.cupti_path[RING_TEXT_BYTES - 1] = 0;
    snapshot->cuda.problem[RING_TEXT_BYTES - 1] = 0;
    snapshot->cuda.fix[RING_TEXT_BYTES - 1] = 0;
}
