#include "proto/transfer.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "proto/message.h"

enum {
    OFFER_MAX_FILES = 256,
    BLOCK_BYTES = 65536,
};

struct sender {
    struct wire *wire;
    const char *root;
    uint64_t run_start_ns;
    bool receiver_failed;
    Gpr__FileInfo files[OFFER_MAX_FILES];
    size_t file_count;
};

static const Gpr__Control *expect(struct sender *sender, Gpr__Control__BodyCase expected,
                                  struct error *error)
{
    const Gpr__Control *reply = wire_expect(sender->wire, expected, error);
    sender->receiver_failed = !reply;
    return reply;
}

static int send_bytes(struct wire *wire, int fd, const char *path, uint64_t size,
                      struct error *error)
{
    uint8_t block[BLOCK_BYTES];
    while (size > 0) {
        ssize_t count = read(fd, block, size < sizeof block ? size : sizeof block);
        if (count < 0)
            return fail_errno(error, "cannot read %s", path);
        if (count == 0)
            return fail(error, "%s changed while it was being copied", path);
        ProtobufCBinaryData data = {(size_t)count, block};
        wire_queue(wire, CONTROL(FILE_DATA, file_data, data));
        if (wire_flush(wire, error) < 0)
            return -1;
        size -= (uint64_t)count;
    }
    return 0;
}

static int send_file(struct sender *sender, const Gpr__FileInfo *file, struct error *error)
{
    char *path = file->path[0] ? path_join(sender->root, file->path) : xstrdup(sender->root);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    int result = fd < 0 ? fail_errno(error, "cannot read %s", path)
                        : send_bytes(sender->wire, fd, path, file->size, error);
    fd_close(&fd);
    free(path);
    return result;
}

static void queue_offer(struct sender *sender)
{
    Gpr__FileInfo *files[OFFER_MAX_FILES];
    for (size_t i = 0; i < sender->file_count; i++)
        files[i] = &sender->files[i];
    Gpr__Offer offer = GPR__OFFER__INIT;
    offer.n_files = sender->file_count;
    offer.files = files;
    wire_queue(sender->wire, CONTROL(OFFER, offer, &offer));
}

static void forget_files(struct sender *sender)
{
    while (sender->file_count > 0)
        free(sender->files[--sender->file_count].path);
}

static int send_listed_files(struct sender *sender, struct error *error)
{
    if (sender->file_count == 0)
        return 0;
    queue_offer(sender);
    const Gpr__Control *reply = expect(sender, GPR__CONTROL__BODY_WANTED, error);
    int result = reply ? 0 : -1;
    for (size_t i = 0; result == 0 && i < reply->wanted->n_positions; i++) {
        uint32_t position = reply->wanted->positions[i];
        result = position < sender->file_count
                     ? send_file(sender, &sender->files[position], error)
                     : fail(error, "a file was asked for that was not offered");
    }
    forget_files(sender);
    return result;
}

static int list_entry(struct sender *sender, const FTSENT *entry, struct error *error)
{
    bool is_root = entry->fts_level == FTS_ROOTLEVEL;
    int type = entry->fts_info;
    if (type == FTS_DNR || type == FTS_ERR || type == FTS_NS) {
        errno = entry->fts_errno;
        return fail_errno(error, "cannot read %s", entry->fts_path);
    }
    if (type != FTS_D && type != FTS_F) {
        if (is_root && type != FTS_DP)
            return fail(error, "%s is neither a file nor a directory", entry->fts_path);
        return 0;
    }

    Gpr__FileInfo file = GPR__FILE_INFO__INIT;
    file.is_directory = type == FTS_D;
    file.mode = entry->fts_statp->st_mode & 0777;
    if (type == FTS_F) {
        file.predates_run = timespec_ns(entry->fts_statp->st_ctim) < sender->run_start_ns;
        file.size = (uint64_t)entry->fts_statp->st_size;
        if (hash_file(entry->fts_path, 0, &file.hash) < 0)
            return fail_errno(error, "cannot read %s", entry->fts_path);
    }
    const char *below_root = entry->fts_path + strlen(sender->root);
    file.path = xstrdup(is_root ? "" : below_root + strspn(below_root, "/"));
    sender->files[sender->file_count++] = file;
    return sender->file_count == OFFER_MAX_FILES ? send_listed_files(sender, error) : 0;
}

static int send_tree(struct sender *sender, struct error *error)
{
    char *roots[] = {(char *)sender->root, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return fail_errno(error, "cannot read %s", sender->root);
    int result = 0;
    for (const FTSENT *entry = NULL; result == 0 && (entry = fts_read(walk));)
        result = list_entry(sender, entry, error);
    fts_close(walk);
    return result == 0 ? send_listed_files(sender, error) : -1;
}

int transfer_send(struct wire *wire, const char *path, struct transfer *transfer,
                  struct error *error)
{
    struct sender sender = {.wire = wire, .root = path, .run_start_ns = transfer->run_start_ns};
    if (send_tree(&sender, error) < 0) {
        forget_files(&sender);
        if (!sender.receiver_failed)
            wire_queue_failure(wire, error, 0);
        return -1;
    }

    queue_offer(&sender);
    const Gpr__Control *reply = expect(&sender, GPR__CONTROL__BODY_TRANSFERRED, error);
    if (!reply)
        return -1;
    transfer->files = reply->transferred->files;
    transfer->copied_files = reply->transferred->copied_files;
    transfer->copied_bytes = reply->transferred->copied_bytes;
    return 0;
}
