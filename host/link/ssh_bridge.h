/*
 * Turns an SSH channel into a socket, so that nothing else needs to know libssh's ways of blocking
 * and buffering. A thread moves the bytes, and owns the channel's whole session until it finishes.
 */
#ifndef HOST_LINK_SSH_BRIDGE_H
#define HOST_LINK_SSH_BRIDGE_H

#include <libssh/libssh.h>

#include "base/buffer.h"

struct ssh_bridge;

/* Makes a channel, not yet opened, that already collects what arrives. NULL on failure. */
struct ssh_bridge *ssh_bridge_new(ssh_session session);
ssh_channel ssh_bridge_channel(const struct ssh_bridge *bridge);

/* Returns the socket, for the caller to close before ssh_bridge_finish; or -1. */
int ssh_bridge_start(struct ssh_bridge *bridge);

/*
 * Waits for the channel to close, dropping the connection if that takes too long, and frees the
 * bridge. Returns the command's exit status, or -1 if it gave none. `errors` may be NULL.
 */
int ssh_bridge_finish(struct ssh_bridge *bridge, int patience_s, struct buffer *errors);

#endif
