/*
 * What the user's SSH config says about one host. OpenSSH's `ssh -G` is asked where it is
 * installed, because libssh's own parser misreads or hides parts of the config; libssh is the
 * fallback.
 */
#ifndef HOST_LINK_SSH_SETTINGS_H
#define HOST_LINK_SSH_SETTINGS_H

#include <stddef.h>

#include "host/link/target.h"

struct path_list {
    char **paths;
    size_t count;
};

/* Paths and the proxy command have their ~ and % tokens expanded. Unset strings are NULL. */
struct ssh_settings {
    char *alias;
    char *hostname;
    char *user;
    char *port;
    char *host_key_alias;
    char *proxy_jump;
    char *proxy_command;
    char *identity_agent;
    char *revoked_keys_file;
    struct path_list identity_files;
    struct path_list user_known_hosts; /* a new key goes into the first */
    struct path_list global_known_hosts;
    long connect_timeout_s;
    bool accepts_new_host_key;
    bool refuses_new_host_key;
    bool uses_only_identity_files;
    bool forbids_keys;
    bool forbids_prompts;
};

/* Free them whether or not this succeeds. */
int ssh_settings_load(struct ssh_settings *settings, const struct target *target,
                      struct error *error);
void ssh_settings_free(struct ssh_settings *settings);

#endif
