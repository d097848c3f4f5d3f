/*
 * Copies a file or a tree over the wire, in either direction. Only files whose contents differ
 * travel, and each is verified before it replaces the old one. When either side fails both return
 * the same error, and the wire can carry on unless it is broken.
 */
#ifndef PROTO_TRANSFER_H
#define PROTO_TRANSFER_H

#include "proto/wire.h"

struct transfer {
    /*
     * When the run began, by this side's wall clock; or 0.
     * A sender says which files are older, and a receiver keeps those of its own that are newer.
     */
    uint64_t run_start_ns;

    uint64_t files;
    uint64_t copied_files;
    uint64_t copied_bytes;
    uint64_t stale_files; /* copied, though older than the run; the receiver counts these two */
    uint64_t kept_files;
};

/* Follows symbolic links. Sockets, devices and dangling links inside a tree are left out. */
int transfer_send(struct wire *wire, const char *path, struct transfer *transfer,
                  struct error *error);

/* Writes nowhere but at `path` and below it, whatever the sender says. */
int transfer_receive(struct wire *wire, const char *path, struct transfer *transfer,
                     struct error *error);

#endif
