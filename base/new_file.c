#include "base/new_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/files.h"

int new_file_open(struct new_file *file, const char *path, mode_t mode, struct error *error)
{
    char *temporary_path = xasprintf("%.*s.gpremote-%d-%" PRIx64, (int)(path_base(path) - path),
                                     path, getpid(), monotonic_ns());
    *file = (struct new_file){.path = xstrdup(path)};
    file->fd = open(temporary_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file->fd < 0) {
        error_set_errno(error, "cannot create %s", path);
        free(temporary_path);
        return -1;
    }
    file->temporary_path = temporary_path;
    return 0;
}

int new_file_publish(struct new_file *file, struct error *error)
{
    if (rename(file->temporary_path, file->path) < 0)
        return fail_errno(error, "cannot write %s", file->path);
    free(file->temporary_path);
    file->temporary_path = NULL;
    return 0;
}

void new_file_close(struct new_file *file)
{
    if (!file->path)
        return;
    fd_close(&file->fd);
    if (file->temporary_path)
        unlink(file->temporary_path);
    free(file->temporary_path);
    free(file->path);
    *file = (struct new_file){0};
}
