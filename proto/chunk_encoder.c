#include "proto/chunk_encoder.h"

#include <stdlib.h>
#include <zstd.h>

#include "base/alloc.h"
#include "proto/chunk.h"

enum {
    COMPRESSION_LEVEL = 1
};

struct chunk_encoder {
    struct buffer *out;
    ZSTD_CCtx *compressor;
    struct buffer plain;
    struct buffer compressed;
    uint64_t next_sequence;
};

struct chunk_encoder *chunk_encoder_new(struct buffer *out)
{
    struct chunk_encoder *encoder = xcalloc(1, sizeof *encoder);
    encoder->out = out;
    encoder->compressor = ZSTD_createCCtx();
    if (!encoder->compressor)
        abort();
    return encoder;
}

void chunk_encoder_free(struct chunk_encoder *encoder)
{
    if (!encoder)
        return;
    ZSTD_freeCCtx(encoder->compressor);
    buffer_free(&encoder->plain);
    buffer_free(&encoder->compressed);
    free(encoder);
}

static void append_chunk(struct chunk_encoder *encoder, struct chunk_header header,
                         struct buffer *plain)
{
    size_t bound = ZSTD_compressBound(plain->size);
    uint8_t *room = buffer_reserve(&encoder->compressed, bound);
    size_t size = ZSTD_compressCCtx(encoder->compressor, room, bound, plain->data, plain->size,
                                    COMPRESSION_LEVEL);
    /* With room for the worst case, only a failed allocation is left. */
    if (ZSTD_isError(size))
        abort();
    header.plain_bytes = (uint32_t)plain->size;
    header.sequence = encoder->next_sequence++;
    chunk_append(encoder->out, header, (struct bytes){room, size});
    buffer_clear(plain);
}

void chunk_encode_notes(struct chunk_encoder *encoder, struct buffer *notes)
{
    if (notes->size > 0)
        append_chunk(encoder, (struct chunk_header){.type = CHUNK_NOTES}, notes);
}

void chunk_encode_events(struct chunk_encoder *encoder, struct batch *batch)
{
    if (batch->event_count == 0)
        return;
    struct chunk_header header = {.type = CHUNK_EVENTS,
                                  .event_count = (uint32_t)batch->event_count,
                                  .first_ns = batch_encode(batch, &encoder->plain)};
    append_chunk(encoder, header, &encoder->plain);
    batch_clear(batch);
}
