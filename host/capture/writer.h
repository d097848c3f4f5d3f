/* Saves chunks to a capture file as they arrive. */
#ifndef HOST_CAPTURE_WRITER_H
#define HOST_CAPTURE_WRITER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/bytes.h"
#include "base/new_file.h"

struct capture_writer {
    struct new_file file; /* file.path is the capture's name */
    const char *chosen_path;
    bool may_replace;
    bool has_begun;
    uint64_t size;
};

/* Checks that the capture can be made, and touches nothing yet. A NULL path gets a fresh name. */
int capture_writer_open(struct capture_writer *writer, const char *path, bool may_replace,
                        struct error *error);
/* Creates the file, once the app is running. */
int capture_writer_begin(struct capture_writer *writer, struct error *error);
int capture_writer_append(struct capture_writer *writer, struct bytes chunk, struct error *error);
/* Accepts a zeroed struct. */
void capture_writer_close(struct capture_writer *writer);

#endif
