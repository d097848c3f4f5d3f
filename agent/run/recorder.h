/* Gathers a run's events and notes into capture chunks. */
#ifndef AGENT_RUN_RECORDER_H
#define AGENT_RUN_RECORDER_H

#include "agent/ring/reader.h"
#include "base/buffer.h"
#include "proto/chunk_encoder.h"

struct recorder;

/* Chunks are appended to `out`, which must outlive the recorder. */
struct recorder *recorder_new(struct buffer *out);
void recorder_free(struct recorder *recorder);

void recorder_add_event(struct recorder *recorder, const struct record *record);
void recorder_add_notes(struct recorder *recorder, const Gpr__Notes *notes);

/* Makes chunks of all that has been added. */
void recorder_flush(struct recorder *recorder);
/* The same, with the end marker last of all. */
void recorder_finish(struct recorder *recorder);

#endif
