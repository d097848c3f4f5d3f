/* Logs in with ssh-agent, key files or a password, asking the user only where that is needed. */
#ifndef HOST_LINK_SSH_LOGIN_H
#define HOST_LINK_SSH_LOGIN_H

#include <libssh/libssh.h>

#include "host/link/ssh_settings.h"

#define PASSWORD_VARIABLE "GPREMOTE_SSH_PASSWORD"

/* `password` is tried instead of asking for one, and may be NULL. */
int ssh_login(ssh_session session, const struct ssh_settings *settings, const char *password,
              struct error *error);

#endif
