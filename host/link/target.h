/* A board as the user names it: `local`, an SSH alias, or [user@]host[:port]. */
#ifndef HOST_LINK_TARGET_H
#define HOST_LINK_TARGET_H

#include <stdbool.h>

#include "base/error.h"

#define LOCAL_TARGET "local"

struct target {
    const char *name;
    const char *ssh_config; /* NULL for the user's own */
    bool accepts_new_host_key;
};

struct address {
    char user[256]; /* empty unless given */
    char host[256];
    char port[8]; /* likewise */
};

bool target_is_local(const struct target *target);

/* Also takes [IPv6]:port, a bare IPv6 address, and an ssh:// prefix. */
int address_parse(const char *text, struct address *address, struct error *error);

#endif
