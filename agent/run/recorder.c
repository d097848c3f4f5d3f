#include "agent/run/recorder.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "proto/message.h"

enum {
    FULL_NOTE_BYTES = 256 << 10
};

struct recorder {
    struct chunk_encoder *encoder;
    struct batch batch;
    struct buffer notes; /* packed Notes messages, which protobuf reads as one */
};

struct recorder *recorder_new(struct buffer *out)
{
    struct recorder *recorder = xcalloc(1, sizeof *recorder);
    recorder->encoder = chunk_encoder_new(out);
    return recorder;
}

void recorder_free(struct recorder *recorder)
{
    if (!recorder)
        return;
    chunk_encoder_free(recorder->encoder);
    batch_free(&recorder->batch);
    buffer_free(&recorder->notes);
    free(recorder);
}

void recorder_flush(struct recorder *recorder)
{
    /* Notes go first, so that a cut capture still knows its events' processes. */
    chunk_encode_notes(recorder->encoder, &recorder->notes);
    chunk_encode_events(recorder->encoder, &recorder->batch);
}

void recorder_add_event(struct recorder *recorder, const struct record *record)
{
    batch_add(&recorder->batch, record->kind, &record->event, record->name, record->domain);
    if (batch_is_full(&recorder->batch))
        recorder_flush(recorder);
}

void recorder_add_notes(struct recorder *recorder, const Gpr__Notes *notes)
{
    message_append(&recorder->notes, &notes->base);
    if (recorder->notes.size >= FULL_NOTE_BYTES)
        recorder_flush(recorder);
}

void recorder_finish(struct recorder *recorder)
{
    recorder_flush(recorder);
    Gpr__End end = GPR__END__INIT;
    end.time_ns = monotonic_ns();
    recorder_add_notes(recorder, NOTE(end, &end));
    recorder_flush(recorder);
}
