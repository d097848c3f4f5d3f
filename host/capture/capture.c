#include "host/capture/capture.h"

#include <endian.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/alloc.h"
#include "base/files.h"
#include "host/capture/format.h"
#include "proto/chunk.h"

static bool read_header(const struct capture *capture, uint64_t offset, struct chunk_header *header)
{
    uint8_t bytes[CHUNK_HEADER_BYTES];
    return pread(capture->fd, bytes, sizeof bytes, (off_t)offset) == sizeof bytes &&
           chunk_parse_header(bytes, header);
}

/* The payload is valid until the next is read. */
static bool read_payload(struct capture *capture, uint64_t offset,
                         const struct chunk_header *header, struct bytes *payload)
{
    uint8_t *stored = buffer_reserve(&capture->stored, header->stored_bytes);
    uint8_t *plain = buffer_reserve(&capture->plain, header->plain_bytes);
    *payload = (struct bytes){plain, header->plain_bytes};
    return pread(capture->fd, stored, header->stored_bytes, (off_t)(offset + CHUNK_HEADER_BYTES)) ==
               header->stored_bytes &&
           chunk_payload_is_intact(header, stored) &&
           ZSTD_decompressDCtx(capture->decompressor, plain, header->plain_bytes, stored,
                               header->stored_bytes) == header->plain_bytes;
}

/* The offset of the next good header after a bad one, or the file's size. */
static uint64_t skip_damage(const struct capture *capture, uint64_t offset)
{
    uint8_t window[65536];
    struct chunk_header header;
    ssize_t size = 0;
    for (; (size = pread(capture->fd, window, sizeof window, (off_t)offset)) >= CHUNK_HEADER_BYTES;
         offset += (uint64_t)size - CHUNK_HEADER_BYTES + 1) {
        for (ssize_t i = 0; i <= size - CHUNK_HEADER_BYTES; i++)
            if (window[i] == CHUNK_MAGIC[0] && chunk_parse_header(window + i, &header))
                return offset + (uint64_t)i;
    }
    return capture->size;
}

static void count_unreadable(struct capture *capture, uint64_t chunks)
{
    capture->damaged_chunks += chunks;
    capture->has_uncounted_damage |= chunks > 0;
}

static void index_chunk(struct capture *capture, uint64_t offset, const struct chunk_header *header)
{
    struct bytes payload;
    if (header->type == CHUNK_EVENTS)
        *ARRAY_PUSH(capture->event_chunks, capture->event_chunk_count) =
            (struct chunk_place){offset, header->first_ns};
    if (header->type == CHUNK_NOTES &&
        !(read_payload(capture, offset, header, &payload) && notes_merge(&capture->notes, payload)))
        count_unreadable(capture, 1);
}

static void index_chunks(struct capture *capture)
{
    uint64_t next_sequence = 0;
    uint64_t offset = sizeof(struct capture_header);
    while (capture->size - offset >= CHUNK_HEADER_BYTES) {
        struct chunk_header header;
        if (!read_header(capture, offset, &header)) {
            offset = skip_damage(capture, offset + 1);
            if (offset >= capture->size) {
                count_unreadable(capture, !capture->notes.all->end);
                return;
            }
            continue;
        }
        if (header.stored_bytes > capture->size - offset - CHUNK_HEADER_BYTES)
            return;
        /* The numbers show how many chunks damage has swallowed, and any that came twice. */
        if (header.sequence >= next_sequence) {
            count_unreadable(capture, header.sequence - next_sequence);
            next_sequence = header.sequence + 1;
            index_chunk(capture, offset, &header);
        }
        offset += CHUNK_HEADER_BYTES + (uint64_t)header.stored_bytes;
    }
}

static int check_header(const struct capture *capture, struct error *error)
{
    struct capture_header header = {0};
    ssize_t size = pread(capture->fd, &header, sizeof header, 0);
    if (size < 0)
        return fail_errno(error, "cannot read %s", capture->path);
    size_t compared = (size_t)size < sizeof header.magic ? (size_t)size : sizeof header.magic;
    if (size == 0 || memcmp(header.magic, CAPTURE_MAGIC, compared) != 0) {
        error_set_cause(error, "%s is %snot a gpremote capture", capture->path,
                        size ? "" : "empty, ");
        return suggest(error, "Name a " CAPTURE_EXTENSION " file made by `gpremote profile`.");
    }
    if (le32toh(header.version) > CAPTURE_VERSION || header.required_features) {
        error_set_cause(error,
                        "%s is from a newer gpremote (format %u, features 0x%x; this one "
                        "reads format %d)",
                        capture->path, le32toh(header.version), le32toh(header.required_features),
                        CAPTURE_VERSION);
        return suggest(error, "Upgrade gpremote.");
    }
    return 0;
}

int capture_open(struct capture *capture, const char *path, struct error *error)
{
    *capture = (struct capture){.path = xstrdup(path), .decompressor = ZSTD_createDCtx()};
    notes_init(&capture->notes);
    struct stat status;
    capture->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (capture->fd < 0 || fstat(capture->fd, &status) < 0 || !capture->decompressor)
        return fail_errno(error, "cannot open %s", path);
    if (!S_ISREG(status.st_mode)) {
        error_set_cause(error, "%s is not a file", path);
        return suggest(error, "A capture is read out of order, so it must be an ordinary file.");
    }
    capture->size = (uint64_t)status.st_size;
    if (check_header(capture, error) < 0)
        return -1;
    if (capture->size > sizeof(struct capture_header))
        index_chunks(capture);
    return 0;
}

void capture_close(struct capture *capture)
{
    if (!capture->path)
        return;
    fd_close(&capture->fd);
    ZSTD_freeDCtx(capture->decompressor);
    buffer_free(&capture->stored);
    buffer_free(&capture->plain);
    notes_free(&capture->notes);
    free(capture->event_chunks);
    free(capture->path);
    *capture = (struct capture){0};
}

void capture_read_events(struct capture *capture, struct chunk_place place, struct batch *batch)
{
    struct chunk_header header;
    struct bytes payload;
    if (!read_header(capture, place.offset, &header)) {
        count_unreadable(capture, 1);
    } else if (!read_payload(capture, place.offset, &header, &payload) ||
               !batch_decode(batch, payload)) {
        batch_clear(batch);
        capture->damaged_chunks++;
        capture->damaged_events += header.event_count;
    }
}
