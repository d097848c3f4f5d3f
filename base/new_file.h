/* A file that appears at its path whole or not at all. */
#ifndef BASE_NEW_FILE_H
#define BASE_NEW_FILE_H

#include <sys/types.h>

#include "base/error.h"

struct new_file {
    int fd;
    char *path;
    char *temporary_path; /* NULL once published */
};

/* The umask applies to `mode`. Close the file whether or not this succeeds. */
int new_file_open(struct new_file *file, const char *path, mode_t mode, struct error *error);
/* Replaces whatever is at the path. The descriptor stays open. */
int new_file_publish(struct new_file *file, struct error *error);
/* Removes the file if it was never published. Accepts a zeroed struct. */
void new_file_close(struct new_file *file);

#endif
