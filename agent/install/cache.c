#include "agent/install/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>

#include "base/alloc.h"
#include "base/files.h"

enum {
    /* An upload in progress holds no lock. */
    GRACE_S = 600
};

struct entry {
    char *path;
    time_t used;
};

void cache_hold(const char *entry)
{
    int fd = open(entry, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return;
    flock(fd, LOCK_SH);
    futimens(fd, NULL);
}

static int newest_first(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    return (a->used < b->used) - (a->used > b->used);
}

static void remove_unless_held(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        remove_tree(path);
    fd_close(&fd);
}

void cache_prune(const char *directory, size_t kept)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return;
    struct entry *entries = NULL;
    size_t count = 0;
    for (const struct dirent *found = NULL; (found = readdir(listing));) {
        struct stat status;
        if (found->d_name[0] != '.' && fstatat(dirfd(listing), found->d_name, &status, 0) == 0)
            *ARRAY_PUSH(entries, count) =
                (struct entry){path_join(directory, found->d_name), status.st_mtime};
    }
    closedir(listing);

    if (entries)
        qsort(entries, count, sizeof *entries, newest_first);
    for (size_t i = 0; i < count; i++) {
        if (i >= kept && labs(time(NULL) - entries[i].used) > GRACE_S)
            remove_unless_held(entries[i].path);
        free(entries[i].path);
    }
    free(entries);
}
