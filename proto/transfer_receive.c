#include "proto/transfer.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/new_file.h"

struct wanted_file {
    char *path;
    mode_t mode;
    uint64_t size;
    uint64_t hash;
};

/*
 * The sender listens only after an offer. So a failure to write is kept in `problem`, the bytes on
 * their way are dropped, and the next offer is answered with the failure.
 */
struct receiver {
    struct wire *wire;
    const char *root;
    struct transfer *transfer;
    bool has_problem;
    struct error problem;
};

/* Refuses a path whose parent directories below the root include a symbolic link. */
static int check_parents(const char *root, char *path, struct error *error)
{
    for (char *slash = strchr(path + strlen(root) + 1, '/'); slash;
         slash = strchr(slash + 1, '/')) {
        struct stat status;
        *slash = 0;
        if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode)) {
            error_set_cause(error, "will not write through the symbolic link %s", path);
            return suggest(error, "Remove the link, or name the directory that it points to.");
        }
        *slash = '/';
    }
    return 0;
}

static char *destination_of(const char *root, const char *offered, struct error *error)
{
    if (!offered[0])
        return xstrdup(root);
    if (path_stays_inside(offered))
        return path_join(root, offered);
    error_set_cause(error, "refused the file name %s, which leads outside %s", offered, root);
    return NULL;
}

static bool is_as_offered(const char *path, const struct stat *status, const Gpr__FileInfo *file)
{
    uint64_t hash = 0;
    return file->is_directory || ((uint64_t)status->st_size == file->size &&
                                  !((status->st_mode ^ file->mode) & S_IXUSR) &&
                                  hash_file(path, 0, &hash) == 0 && hash == file->hash);
}

/* Returns 1 if the file's bytes are needed, and 0 if they are not. */
static int prepare(struct receiver *receiver, char *path, const Gpr__FileInfo *file)
{
    struct transfer *transfer = receiver->transfer;
    struct error *error = &receiver->problem;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && (file->is_directory ? !S_ISDIR(status.st_mode) : !S_ISREG(status.st_mode))) {
        error_set_cause(error, "%s exists and is not a %s", path,
                        file->is_directory ? "directory" : "file");
        return suggest(error, "Move it out of the way.");
    }
    if (exists && is_as_offered(path, &status, file))
        return 0;
    if (exists && transfer->run_start_ns && timespec_ns(status.st_ctim) > transfer->run_start_ns) {
        transfer->kept_files++;
        return 0;
    }

    if (file->path[0] && check_parents(receiver->root, path, error) < 0)
        return -1;
    if ((file->is_directory ? make_directories(path) : make_parent_directories(path)) < 0)
        return fail_errno(error, "cannot create %s", path);
    transfer->stale_files += file->predates_run != 0;
    return !file->is_directory;
}

static int verify_and_publish(struct new_file *output, uint64_t expected, struct error *error)
{
    /* A program that is still open for writing cannot be run. */
    fd_close(&output->fd);
    uint64_t hash = 0;
    if (hash_file(output->temporary_path, 0, &hash) < 0 || hash != expected)
        return fail(error, "%s changed while it was being copied", output->path);
    return new_file_publish(output, error);
}

/* Fails only if the sender or the wire did. */
static int receive_file(struct receiver *receiver, const struct wanted_file *file,
                        struct error *error)
{
    struct error *problem = &receiver->problem;
    struct new_file output = {0};
    bool writing = !receiver->has_problem &&
                   new_file_open(&output, file->path, file->mode | S_IRUSR, problem) == 0;
    int result = 0;
    for (uint64_t left = file->size; left > 0 && result == 0;) {
        const Gpr__Control *message =
            wire_expect(receiver->wire, GPR__CONTROL__BODY_FILE_DATA, error);
        if (!message || message->file_data.len > left) {
            result = message ? wire_reject(receiver->wire, message, error) : -1;
            break;
        }
        left -= message->file_data.len;
        if (writing && write_all(output.fd, message->file_data.data, message->file_data.len) < 0) {
            error_set_errno(problem, "cannot write %s", file->path);
            writing = false;
        }
    }
    if (result == 0)
        receiver->has_problem = !writing || verify_and_publish(&output, file->hash, problem) < 0;
    receiver->transfer->copied_files++;
    receiver->transfer->copied_bytes += file->size;
    new_file_close(&output);
    return result;
}

static int report_problem(struct receiver *receiver, struct error *error)
{
    *error = receiver->problem;
    wire_queue_failure(receiver->wire, error, 0);
    return -1;
}

static int answer_offer(struct receiver *receiver, const Gpr__Offer *offer, struct error *error)
{
    struct wanted_file *files = xcalloc(offer->n_files, sizeof *files);
    Gpr__Wanted wanted = GPR__WANTED__INIT;
    wanted.positions = xcalloc(offer->n_files, sizeof *wanted.positions);
    int result = 0;
    for (uint32_t i = 0; result == 0 && i < offer->n_files; i++) {
        const Gpr__FileInfo *file = offer->files[i];
        char *path = destination_of(receiver->root, file->path, &receiver->problem);
        int needed = path ? prepare(receiver, path, file) : -1;
        receiver->transfer->files += !file->is_directory;
        if (needed > 0) {
            files[wanted.n_positions] =
                (struct wanted_file){path, file->mode & 0777, file->size, file->hash};
            wanted.positions[wanted.n_positions++] = i;
        } else {
            free(path);
        }
        if (needed < 0)
            result = report_problem(receiver, error);
    }

    if (result == 0)
        wire_queue(receiver->wire, CONTROL(WANTED, wanted, &wanted));
    for (size_t i = 0; i < wanted.n_positions; i++) {
        if (result == 0)
            result = receive_file(receiver, &files[i], error);
        free(files[i].path);
    }
    free(wanted.positions);
    free(files);
    return result;
}

int transfer_receive(struct wire *wire, const char *path, struct transfer *transfer,
                     struct error *error)
{
    struct receiver receiver = {.wire = wire, .root = path, .transfer = transfer};
    for (;;) {
        const Gpr__Control *message = wire_expect(wire, GPR__CONTROL__BODY_OFFER, error);
        if (!message)
            return -1;
        if (receiver.has_problem)
            return report_problem(&receiver, error);
        if (message->offer->n_files == 0)
            break;
        if (answer_offer(&receiver, message->offer, error) < 0)
            return -1;
    }

    Gpr__Transferred transferred = GPR__TRANSFERRED__INIT;
    transferred.files = transfer->files;
    transferred.copied_files = transfer->copied_files;
    transferred.copied_bytes = transfer->copied_bytes;
    wire_queue(wire, CONTROL(TRANSFERRED, transferred, &transferred));
    return wire_flush(wire, error);
}
