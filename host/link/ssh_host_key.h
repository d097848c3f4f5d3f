/* Checks a server's key against known_hosts. libssh's own check would accept a revoked key. */
#ifndef HOST_LINK_SSH_HOST_KEY_H
#define HOST_LINK_SSH_HOST_KEY_H

#include <libssh/libssh.h>

#include "host/link/ssh_settings.h"

/* Before connecting: asks for a type of key that is already known for this host. */
void host_key_prefer_known(ssh_session session, const struct ssh_settings *settings);

/* After connecting. May ask the user about an unknown key, and then records it. */
int host_key_verify(ssh_session session, const struct ssh_settings *settings, struct error *error);

#endif
