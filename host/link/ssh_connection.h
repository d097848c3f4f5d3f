/* A logged-in SSH session, reached directly, through jump hosts or through a proxy command. */
#ifndef HOST_LINK_SSH_CONNECTION_H
#define HOST_LINK_SSH_CONNECTION_H

#include <libssh/libssh.h>

#include "host/link/target.h"

struct ssh_connection;

/* NULL on failure. */
struct ssh_connection *ssh_connection_open(const struct target *target, struct error *error);
ssh_session ssh_connection_session(const struct ssh_connection *connection);
void ssh_connection_close(struct ssh_connection *connection);

#endif
