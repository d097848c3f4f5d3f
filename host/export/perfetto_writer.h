/* Writes the packets of a native Perfetto trace. All text must be valid UTF-8. */
#ifndef HOST_EXPORT_PERFETTO_WRITER_H
#define HOST_EXPORT_PERFETTO_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct perfetto_writer;

/* Times are on the board's monotonic clock; the pair given ties it to the wall clock. */
struct perfetto_writer *perfetto_writer_new(FILE *out, uint64_t start_ns, uint64_t start_unix_ns);
void perfetto_writer_free(struct perfetto_writer *writer);

/* Each describes a new track and returns its id. A parent of 0 is the top level. */
uint64_t perfetto_process_track(struct perfetto_writer *writer, uint32_t pid, const char *name);
uint64_t perfetto_thread_track(struct perfetto_writer *writer, uint32_t pid, uint32_t tid,
                               const char *name);
/* The viewer shows sibling tracks of one name as one. */
uint64_t perfetto_named_track(struct perfetto_writer *writer, uint64_t parent, const char *name);

/* These apply to the next begin, instant or end. Text is borrowed until then. */
void perfetto_add_unsigned(struct perfetto_writer *writer, const char *key, uint64_t value);
void perfetto_add_signed(struct perfetto_writer *writer, const char *key, int64_t value);
void perfetto_add_double(struct perfetto_writer *writer, const char *key, double value);
void perfetto_add_text(struct perfetto_writer *writer, const char *key, const char *value);
/* The arrows `first` to `first + count - 1` start at the event, or end there. */
void perfetto_add_arrows(struct perfetto_writer *writer, uint64_t first, uint64_t count, bool end);

void perfetto_begin(struct perfetto_writer *writer, uint64_t track, uint64_t time_ns,
                    const char *category, const char *name);
void perfetto_instant(struct perfetto_writer *writer, uint64_t track, uint64_t time_ns,
                      const char *category, const char *name);
/* Ends the track's newest open slice. */
void perfetto_end(struct perfetto_writer *writer, uint64_t track, uint64_t time_ns);

#endif
