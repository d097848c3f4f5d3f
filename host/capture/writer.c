#include "host/capture/writer.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "base/alloc.h"
#include "base/files.h"
#include "host/capture/format.h"

static char *fresh_name(unsigned attempt)
{
    char stamp[32];
    struct tm local;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &local));
    return attempt < 2 ? xasprintf("gpremote-%s" CAPTURE_EXTENSION, stamp)
                       : xasprintf("gpremote-%s-%u" CAPTURE_EXTENSION, stamp, attempt);
}

static int check_destination(const char *path, bool may_replace, struct error *error)
{
    struct stat status;
    if (!path_base(path)[0] || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
        error_set_cause(error, "cannot save a capture as '%s', which is not a file", path);
        return suggest(error, "Give -o a file name, such as run" CAPTURE_EXTENSION ".");
    }
    if (lstat(path, &status) < 0)
        return errno == ENOENT ? 0 : fail_errno(error, "cannot create %s", path);
    if (may_replace)
        return 0;
    error_set_cause(error, "%s already exists", path);
    return suggest(error, "Choose another name with -o, or replace it with --force.");
}

static int create(struct capture_writer *writer, struct error *error)
{
    char *name = writer->chosen_path ? xstrdup(writer->chosen_path) : fresh_name(1);
    int result = new_file_open(&writer->file, name, 0666, error);
    free(name);
    if (result < 0)
        return error->fix[0]
                   ? -1
                   : suggest(error, "Give -o a path in a directory that you can write to.");
    struct capture_header header = {.version = htole32(CAPTURE_VERSION)};
    memcpy(header.magic, CAPTURE_MAGIC, sizeof header.magic);
    writer->size = 0;
    return capture_writer_append(writer, (struct bytes){&header, sizeof header}, error);
}

int capture_writer_open(struct capture_writer *writer, const char *path, bool may_replace,
                        struct error *error)
{
    *writer = (struct capture_writer){.chosen_path = path, .may_replace = path && may_replace};
    if (path && check_destination(path, may_replace, error) < 0)
        return -1;
    /* Only a trial: Ctrl-C while connecting must leave nothing behind. */
    int result = create(writer, error);
    new_file_close(&writer->file);
    return result;
}

/* Creating the name first settles a race with another run. */
static int claim_name(struct capture_writer *writer, struct error *error)
{
    for (unsigned attempt = 2;; attempt++) {
        int fd = open(writer->file.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0) {
            fd_close(&fd);
            return 0;
        }
        if (errno != EEXIST || writer->chosen_path)
            return fail_errno(error, "cannot create %s", writer->file.path);
        free(writer->file.path);
        writer->file.path = fresh_name(attempt);
    }
}

int capture_writer_begin(struct capture_writer *writer, struct error *error)
{
    writer->has_begun = create(writer, error) == 0 &&
                        (writer->may_replace || claim_name(writer, error) == 0) &&
                        new_file_publish(&writer->file, error) == 0;
    return writer->has_begun ? 0 : -1;
}

int capture_writer_append(struct capture_writer *writer, struct bytes chunk, struct error *error)
{
    if (write_all(writer->file.fd, chunk.data, chunk.size) < 0)
        return fail_errno(error, "cannot write %s", writer->file.path);
    writer->size += chunk.size;
    return 0;
}

void capture_writer_close(struct capture_writer *writer)
{
    new_file_close(&writer->file);
}
