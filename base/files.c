#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

int write_all(int fd, const void *bytes, size_t size)
{
    for (const char *next = bytes; size > 0;) {
        ssize_t count = write(fd, next, size);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return -1;
        next += count;
        size -= (size_t)count;
    }
    return 0;
}

int fd_set_nonblocking(int fd)
{
    int flags = fcntl(fd, F_GETFL);
    return flags < 0 ? -1 : fcntl(fd, F_SETFL, flags | O_NONBLOCK);
}

void fd_close(int *fd)
{
    int saved_errno = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved_errno;
}

char *read_first_line(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    char text[1024];
    ssize_t count = read(fd, text, sizeof text - 1);
    fd_close(&fd);
    if (count < 0)
        return NULL;
    text[count] = 0;
    return xstrndup(text, strcspn(text, "\n"));
}

int make_parent_directories(const char *path)
{
    char *prefix = xstrdup(path);
    int result = 0;
    for (char *slash = strchr(prefix, '/'); slash && result == 0; slash = strchr(slash + 1, '/')) {
        if (slash == prefix)
            continue;
        *slash = 0;
        if (mkdir(prefix, 0777) < 0 && errno != EEXIST)
            result = -1;
        *slash = '/';
    }
    free(prefix);
    return result;
}

int make_directories(const char *path)
{
    char *inside = xasprintf("%s/", path);
    int result = make_parent_directories(inside);
    free(inside);
    return result;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int remove_tree(const char *path)
{
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *path_join(const char *directory, const char *name)
{
    return name[0] == '/' ? xstrdup(name) : xasprintf("%s/%s", directory, name);
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_stays_inside(const char *path)
{
    for (;;) {
        size_t length = strcspn(path, "/");
        if (length <= 2 && strspn(path, ".") >= length)
            return false;
        if (!path[length])
            return true;
        path += length + 1;
    }
}

char *xdg_directory(const char *variable, const char *default_under_home)
{
    const char *base = getenv(variable);
    if (base && base[0] == '/')
        return xasprintf("%s/gpremote", base);
    const char *home = getenv("HOME");
    return home && home[0] ? xasprintf("%s/%s/gpremote", home, default_under_home) : NULL;
}
