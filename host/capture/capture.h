/* An open capture file: its notes, and an index of its event chunks. Damage is skipped and counted.
 */
#ifndef HOST_CAPTURE_CAPTURE_H
#define HOST_CAPTURE_CAPTURE_H

#include "base/error.h"
#include "host/capture/notes.h"
#include "proto/batch.h"

struct chunk_place {
    uint64_t offset;
    uint64_t first_ns;
};

struct capture {
    char *path;
    int fd;
    uint64_t size;
    struct notes notes;
    struct chunk_place *event_chunks; /* in file order */
    size_t event_chunk_count;

    /* These grow as event chunks are read. */
    uint64_t damaged_chunks;
    uint64_t damaged_events;
    bool has_uncounted_damage;

    struct buffer stored;
    struct buffer plain;
    struct ZSTD_DCtx_s *decompressor;
};

/* Close the capture whether or not this succeeds. */
int capture_open(struct capture *capture, const char *path, struct error *error);
void capture_close(struct capture *capture);

/* Fills an empty batch. It stays empty if the chunk is damaged. */
void capture_read_events(struct capture *capture, struct chunk_place place, struct batch *batch);

#endif
