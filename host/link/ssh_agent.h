/*
 * Stands between libssh and ssh-agent, to choose which keys are offered. libssh would offer them
 * all, in the agent's order, and a server hangs up after a few wrong ones.
 */
#ifndef HOST_LINK_SSH_AGENT_H
#define HOST_LINK_SSH_AGENT_H

#include <libssh/libssh.h>

#include "host/link/ssh_settings.h"

/* The keys of the identity files go first, and with IdentitiesOnly no others follow. */
bool ssh_agent_login(ssh_session session, const struct ssh_settings *settings);

#endif
