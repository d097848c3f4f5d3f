/* Runs shell scripts on a target, one at a time: over SSH, or on this machine for `local`. */
#ifndef HOST_LINK_SHELL_H
#define HOST_LINK_SHELL_H

#include <sys/types.h>

#include "base/buffer.h"
#include "host/link/target.h"

struct shell {
    const char *target_name;
    struct ssh_connection *connection; /* NULL for `local` */

    /* The script that is running. */
    int fd;               /* its input and output; -1 when there is none */
    struct buffer output; /* read, and not yet wanted */
    struct ssh_bridge *bridge;
    pid_t pid;
    int log;
};

/* Close the shell whether or not this succeeds. */
int shell_open(struct shell *shell, const struct target *target, struct error *error);
void shell_close(struct shell *shell);

/*
 * Returns once the script is running, with whatever the login shell printed skipped. The script
 * passes through that shell, which may be csh or fish: one line, with no ' or \ or ! in it.
 */
int shell_start(struct shell *shell, const char *script, struct error *error);

/* Reads until `marker` has arrived, and returns its offset in shell->output; -1 if it never does.
 */
ssize_t shell_await(struct shell *shell, const char *marker);

/*
 * Ends the script's input and waits for it. Returns its exit status, or -1 if that is unknown.
 * *last_error, if wanted, is the last line of its standard error, for the caller to free.
 */
int shell_finish(struct shell *shell, int patience_s, char **last_error);

#endif
