#include "agent/install/install.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "agent/install/cache.h"
#include "base/alloc.h"
#include "base/files.h"
#include "base/hash.h"
#include "proto/board_files.h"

enum {
    /* More than one, so that two hosts with different builds do not undo each other's upload. */
    KEPT_VERSIONS = 3
};

static const char *const file_names[BOARD_FILE_COUNT] = BOARD_FILE_NAMES;

static char *parent_of(const char *path)
{
    return xstrndup(path, (size_t)(path_base(path) - path - 1));
}

char *install_own_directory(struct error *error)
{
    char *path = realpath("/proc/self/exe", NULL);
    if (!path) {
        error_set_errno(error, "the agent cannot find itself through /proc/self/exe");
        return NULL;
    }
    char *directory = parent_of(path);
    free(path);
    return directory;
}

uint64_t install_hash(const char *directory)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < BOARD_FILE_COUNT; i++) {
        char *path = path_join(directory, file_names[i]);
        int result = hash_file(path, hash, &hash);
        free(path);
        if (result < 0)
            return 0;
    }
    return hash;
}

/* Boards lose power: the files must be on disk before their name promises that they are. */
static int make_durable(const char *directory, struct error *error)
{
    for (size_t i = 0; i < BOARD_FILE_COUNT; i++) {
        char *path = path_join(directory, file_names[i]);
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        int result = fd < 0 || fsync(fd) < 0 ? fail_errno(error, "cannot write %s", path) : 0;
        fd_close(&fd);
        free(path);
        if (result < 0)
            return -1;
    }
    return 0;
}

static int put_in_place(const char *upload, const char *final, uint64_t hash, struct error *error)
{
    if (install_hash(final) == hash) {
        /* The same bytes, perhaps no longer executable. A run may be using them. */
        char *agent = path_join(final, AGENT_FILE_NAME);
        bool is_usable = access(agent, X_OK) == 0;
        free(agent);
        if (is_usable)
            return 0;
    }
    remove_tree(final);
    return rename(upload, final) < 0 ? fail_errno(error, "cannot create %s", final) : 0;
}

int install_commit(const char *upload_directory, const char *expected_hash, struct error *error)
{
    uint64_t hash = install_hash(upload_directory);
    char name[24];
    snprintf(name, sizeof name, "%016" PRIx64, hash);
    if (strcmp(name, expected_hash) != 0) {
        error_set_cause(error, "the uploaded files arrived damaged");
        return suggest(error, "Check that the login shell's start-up files read no input.");
    }
    if (make_durable(upload_directory, error) < 0)
        return -1;

    char *versions = parent_of(upload_directory);
    char *final = path_join(versions, name);
    /* Hosts that deploy at the same moment take turns. */
    int turn = open(versions, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(turn, LOCK_EX);
    int result = put_in_place(upload_directory, final, hash, error);
    remove_tree(upload_directory);
    cache_prune(versions, KEPT_VERSIONS);
    fd_close(&turn);
    free(final);
    free(versions);
    return result;
}
