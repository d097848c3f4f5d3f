#include "host/link/known_targets.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/files.h"
#include "base/new_file.h"

enum {
    FILE_VERSION = 1
};

static char *state_directory(void)
{
    return xdg_directory("XDG_STATE_HOME", ".local/state");
}

static json_t *list_of(const struct known_targets *known)
{
    return json_object_get(known->file, "targets");
}

static bool is_valid(const struct known_targets *known)
{
    for (size_t i = 0; i < known_targets_count(known); i++)
        if (!known_targets_get(known, i).name)
            return false;
    return json_is_array(list_of(known));
}

static int load(struct known_targets *known, const char *path, struct error *error)
{
    if (!path || (access(path, F_OK) < 0 && (errno == ENOENT || errno == ENOTDIR))) {
        known->file = json_pack("{s:i, s:[]}", "version", FILE_VERSION, "targets");
        return 0;
    }
    json_error_t problem;
    known->file = json_load_file(path, 0, &problem);
    if (json_integer_value(json_object_get(known->file, "version")) > FILE_VERSION) {
        error_set_cause(error, "%s was written by a newer gpremote", path);
        return suggest(error, "Upgrade gpremote, or point XDG_STATE_HOME elsewhere.");
    }
    if (known->file && is_valid(known))
        return 0;
    error_set_cause(error, "cannot read the list of targets in %s: %s", path,
                    known->file ? "it has the wrong shape" : problem.text);
    return suggest(error, "Remove that file, and deploy again.");
}

int known_targets_load(struct known_targets *known, struct error *error)
{
    char *directory = state_directory();
    char *path = directory ? path_join(directory, "targets.json") : NULL;
    int result = load(known, path, error);
    free(path);
    free(directory);
    return result;
}

void known_targets_free(struct known_targets *known)
{
    json_decref(known->file);
    known->file = NULL;
}

size_t known_targets_count(const struct known_targets *known)
{
    return json_array_size(list_of(known));
}

struct target known_targets_get(const struct known_targets *known, size_t position)
{
    json_t *entry = json_array_get(list_of(known), position);
    return (struct target){.name = json_string_value(json_object_get(entry, "name")),
                           .ssh_config = json_string_value(json_object_get(entry, "ssh_config"))};
}

/* The count if there is none of that name. */
static size_t position_of(const struct known_targets *known, const char *name)
{
    size_t i = 0;
    while (i < known_targets_count(known) && strcmp(known_targets_get(known, i).name, name) != 0)
        i++;
    return i;
}

void known_targets_complete(const struct known_targets *known, struct target *target)
{
    const char *chosen = getenv(TARGET_VARIABLE);
    if (!target->name && chosen && chosen[0])
        target->name = chosen;
    if (!target->name)
        target->name = known_targets_count(known) ? known_targets_get(known, 0).name : LOCAL_TARGET;
    if (!target->ssh_config)
        target->ssh_config = known_targets_get(known, position_of(known, target->name)).ssh_config;
}

static int put_first(struct known_targets *known, const struct target *target, struct error *error)
{
    char *config = target->ssh_config ? realpath(target->ssh_config, NULL) : NULL;
    json_t *entry = json_pack("{s:s, s:s?}", "name", target->name, "ssh_config", config);
    free(config);
    if (!entry)
        return fail(error, "cannot remember an SSH config whose path is not UTF-8");
    json_array_remove(list_of(known), position_of(known, target->name));
    json_array_insert_new(list_of(known), 0, entry);
    return 0;
}

static int save(const struct known_targets *known, const char *path, struct error *error)
{
    struct new_file file;
    int result = new_file_open(&file, path, 0666, error);
    if (result == 0 && (json_dumpfd(known->file, file.fd, JSON_INDENT(2)) < 0 ||
                        write_all(file.fd, "\n", 1) < 0 || fsync(file.fd) < 0))
        result = fail_errno(error, "cannot write %s", path);
    if (result == 0)
        result = new_file_publish(&file, error);
    new_file_close(&file);
    return result;
}

int known_targets_remember(const struct target *target, struct error *error)
{
    char *directory = state_directory();
    if (!directory) {
        error_set_cause(error, "there is nowhere to remember the target");
        return suggest(error, "Set HOME or XDG_STATE_HOME.");
    }
    int result =
        make_directories(directory) < 0 ? fail_errno(error, "cannot create %s", directory) : 0;
    /* Deploys that run side by side take turns, so that each is remembered. */
    int turn = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(turn, LOCK_EX);
    char *path = path_join(directory, "targets.json");
    struct known_targets known = {0};
    if (result == 0 && (load(&known, path, error) < 0 || put_first(&known, target, error) < 0 ||
                        save(&known, path, error) < 0))
        result = -1;
    known_targets_free(&known);
    fd_close(&turn);
    free(path);
    free(directory);
    return result;
}
