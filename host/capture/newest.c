#include "host/capture/newest.h"

#include <glob.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "host/capture/format.h"

char *newest_capture(struct error *error)
{
    glob_t found = {0};
    glob("*" CAPTURE_EXTENSION, 0, NULL, &found);
    const char *newest = NULL;
    uint64_t newest_ns = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        if (stat(found.gl_pathv[i], &status) < 0 || !S_ISREG(status.st_mode))
            continue;
        uint64_t written_ns = timespec_ns(status.st_mtim);
        if (written_ns >= newest_ns) {
            newest = found.gl_pathv[i];
            newest_ns = written_ns;
        }
    }
    char *path = newest ? xstrdup(newest) : NULL;
    globfree(&found);
    if (!path) {
        error_set_cause(error, "there is no capture (*" CAPTURE_EXTENSION ") in this directory");
        error_set_fix(error, "Name one, or record one with: gpremote profile PROGRAM");
    }
    return path;
}
