/*
 * The memory that one traced process shares with the agent: a header and a pool of slots.
 *
 * A thread takes the lowest free slot, appends records to it and seals it when it is full. The
 * agent reads open and sealed slots alike, so a killed process loses nothing that it wrote, and
 * frees the sealed ones. Only bursts reach the high slots, so few pages are ever touched. With no
 * slot free a record is dropped and counted. Records carry their own names and times: none depends
 * on another, and their order does not matter.
 */
#ifndef AGENT_RING_RING_H
#define AGENT_RING_RING_H

#include <stdatomic.h>
#include <stdint.h>

#include "proto/events.h"

/* How the agent sets up the tracer. */
#define SOCKET_VARIABLE "GPREMOTE_SOCKET"
#define LEVEL_VARIABLE "GPREMOTE_TRACE" /* gpu, work or all */
#define CUPTI_VARIABLE "GPREMOTE_CUPTI"

enum {
    RING_SLOT_COUNT = 1024,
    RING_SLOT_BYTES = 32768,
    RING_NAME_MAX_BYTES = 16000, /* longer names are cut */
    RING_TEXT_BYTES = 400,
};

#define RING_SLOT_SEALED (UINT32_C(1) << 31)

enum cuda_phase {
    CUDA_UNUSED,
    CUDA_STARTING,
    CUDA_FAILED, /* `problem` says why */
    CUDA_TRACING,
    CUDA_FLUSHED, /* the process is exiting, and CUPTI has handed everything over */
};

/* Written before `cuda_phase` leaves CUDA_STARTING, and never again. */
struct cuda_setup {
    uint32_t driver_version;
    uint32_t cupti_version;
    char cupti_path[RING_TEXT_BYTES];
    char problem[RING_TEXT_BYTES]; /* may be set while tracing goes on */
    char fix[RING_TEXT_BYTES];
};

struct ring_status {
    _Atomic uint64_t dropped_ring_full;
    _Atomic uint64_t dropped_by_cupti;
    _Atomic uint32_t has_uncounted_loss;
    _Atomic uint32_t cuda_phase;
    struct cuda_setup cuda;
};

struct ring {
    struct ring_status status;
    _Alignas(64) _Atomic uint64_t taken[RING_SLOT_COUNT / 64]; /* a bit per slot */
    struct {
        _Alignas(64) _Atomic uint32_t used; /* bytes, and RING_SLOT_SEALED */
    } fill[RING_SLOT_COUNT];
    _Alignas(4096) uint8_t slots[RING_SLOT_COUNT][RING_SLOT_BYTES];
};

/* The datagram that brings the ring's descriptor to the agent. */
struct ring_handover {
    int32_t error; /* an errno, with no descriptor, if the ring could not be made */
    char program[60];
};

/* The kinds of record besides the events of enum event_kind. */
enum {
    RECORD_THREAD = EVENT_KIND_COUNT,
    RECORD_DEVICE,
    RECORD_KIND_COUNT
};

/* Followed by the kind's struct, the name, the domain, and padding to a multiple of 8 bytes. */
struct record_header {
    uint16_t kind;
    uint16_t field_bytes;
    uint16_t name_bytes;
    uint16_t domain_bytes;
};

struct thread_record {
    uint64_t tid;
    uint64_t is_from_nvtx; /* such a name outranks the kernel's */
};

struct device_record {
    uint64_t memory_bytes;
    uint32_t id, multiprocessors, capability_major, capability_minor, clock_khz, padding;
    uint8_t uuid[16];
};

_Static_assert(sizeof(struct record_header) + sizeof(union event) +
                       (size_t)2 * RING_NAME_MAX_BYTES <=
                   RING_SLOT_BYTES,
               "any record fits a slot");

static inline size_t record_size(const struct record_header *header)
{
    size_t size = sizeof *header + header->field_bytes + header->name_bytes + header->domain_bytes;
    return (size + 7) & ~(size_t)7;
}

#endif
