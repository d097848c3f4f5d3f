/* Compresses and numbers the chunks of one capture. */
#ifndef PROTO_CHUNK_ENCODER_H
#define PROTO_CHUNK_ENCODER_H

#include "proto/batch.h"
#include "proto/capture.pb-c.h"

/* Evaluate to a pointer to a Notes message that holds one note. */
#define NOTE(field, note) \
    (&(Gpr__Notes){.base = PROTOBUF_C_MESSAGE_INIT(&gpr__notes__descriptor), .field = (note)})
#define LISTED_NOTE(field, note)                                             \
    (&(Gpr__Notes){.base = PROTOBUF_C_MESSAGE_INIT(&gpr__notes__descriptor), \
                   .n_##field = 1,                                           \
                   .field = (__typeof__(note)[]){note}})

struct chunk_encoder;

/* Chunks are appended to `out`, which must outlive the encoder. */
struct chunk_encoder *chunk_encoder_new(struct buffer *out);
void chunk_encoder_free(struct chunk_encoder *encoder);

/* Each empties what it is given, and makes no chunk of nothing. `notes` holds packed Notes. */
void chunk_encode_notes(struct chunk_encoder *encoder, struct buffer *notes);
void chunk_encode_events(struct chunk_encoder *encoder, struct batch *batch);

#endif
