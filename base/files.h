/* Small file and path operations. Those that return int give 0, or -1 with errno. */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

int write_all(int fd, const void *bytes, size_t size);
int fd_set_nonblocking(int fd);
/* Closes *fd unless it is -1, and sets it to -1. errno is preserved. */
void fd_close(int *fd);

static inline bool file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The first line of a small file, for the caller to free; NULL if it cannot be read. */
char *read_first_line(const char *path);

int make_directories(const char *path);
int make_parent_directories(const char *path);
/* Never follows a symbolic link. */
int remove_tree(const char *path);

/* `name` itself if it is absolute. The caller frees the result. */
char *path_join(const char *directory, const char *name);
/* What follows the last slash. */
const char *path_base(const char *path);
/* True for "a" and "a/b"; false for anything absolute or with an empty, "." or ".." part. */
bool path_stays_inside(const char *path);

/* gpremote's folder under an XDG base, such as ("XDG_CACHE_HOME", ".cache"). NULL with no HOME. */
char *xdg_directory(const char *variable, const char *default_under_home);

#endif
