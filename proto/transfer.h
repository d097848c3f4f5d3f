/*
 * Copies a file or a tree over the wire, in either direction. Only files whose contents differ
 * travel, and each is verified before it replaces the old one. When either side fails both return
 * the same error, and the wire can carry on unless it is broken.
 */
#ifndef PROTO_TRANSFER_H
#define PROTO_TRANSFER_H

#include "proto/wire.h"

struct transfer_totals {
    uint64_t files;
    uint64_t copied_files;
    uint64_t copied_bytes;
};

/* Follows symbolic links. Sockets, devices and dangling links inside a tree are left out. */
int transfer_send(struct wire *wire, const char *path, struct transfer_totals *totals,
                  struct error *error);

/* Writes nowhere but at `path` and below it, whatever the sender says. */
int transfer_receive(struct wire *wire, const char *path, struct transfer_totals *totals,
                     struct error *error);

#endif
