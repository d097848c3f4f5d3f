#include "host/link/shell.h"

#include <ctype.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/files.h"
#include "host/link/ssh_bridge.h"
#include "host/link/ssh_connection.h"
#include "host/link/ssh_login.h"
#include "host/link/subprocess.h"

#define SCRIPT_MARKER "[gpremote script]"

enum {
    SILENCE_MS = 30000,
    READ_BYTES = 65536,
    MAX_CHATTER_BYTES = 4 << 20,
    CLOSE_PATIENCE_S = 2,
};

int shell_open(struct shell *shell, const struct target *target, struct error *error)
{
    *shell = (struct shell){.target_name = target->name, .fd = -1, .log = -1};
    /* From here on, a closed connection or output is an error to handle. */
    signal(SIGPIPE, SIG_IGN);
    if (target_is_local(target)) {
        unsetenv(PASSWORD_VARIABLE); /* the app would inherit it */
        return 0;
    }
    shell->connection = ssh_connection_open(target, error);
    return shell->connection ? 0 : -1;
}

static int start_local(struct shell *shell, char *script, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(error, "cannot create a socket");
    shell->fd = ends[0];
    shell->log = subprocess_open_log();
    shell->pid = subprocess_start((char *[]){"/bin/sh", "-c", script, NULL},
                                  (int[]){ends[1], ends[1], shell->log}, GROUP_OWN_SESSION);
    fd_close(&ends[1]);
    return shell->pid < 0 ? fail_errno(error, "cannot start a process") : 0;
}

static int start_remote(struct shell *shell, const char *script, struct error *error)
{
    ssh_session session = ssh_connection_session(shell->connection);
    char *command = xasprintf("exec sh -c '%s'", script);
    shell->bridge = ssh_bridge_new(session);
    bool started = shell->bridge &&
                   ssh_channel_open_session(ssh_bridge_channel(shell->bridge)) == SSH_OK &&
                   ssh_channel_request_exec(ssh_bridge_channel(shell->bridge), command) == SSH_OK &&
                   (shell->fd = ssh_bridge_start(shell->bridge)) >= 0;
    free(command);
    if (started)
        return 0;
    error_set_cause(error, "cannot run a command on %s: %s", shell->target_name,
                    ssh_get_error(session));
    return suggest(error, "Check that `ssh %s true` works.", shell->target_name);
}

static bool read_more(struct shell *shell, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = shell->fd, .events = POLLIN}, 1, timeout_ms) > 0 &&
           buffer_read(&shell->output, shell->fd, READ_BYTES) > 0;
}

ssize_t shell_await(struct shell *shell, const char *marker)
{
    do {
        const char *text = buffer_text(&shell->output);
        const char *found = memmem(text, shell->output.size, marker, strlen(marker));
        if (found)
            return found - text;
    } while (shell->output.size < MAX_CHATTER_BYTES && read_more(shell, SILENCE_MS));
    return -1;
}

static char *last_line(struct buffer *text)
{
    while (text->size > 0 && isspace(text->data[text->size - 1]))
        text->size--;
    const char *all = buffer_text(text);
    const char *newline = memrchr(all, '\n', text->size);
    return xstrdup(newline ? newline + 1 : all);
}

static int explain_silent_shell(struct shell *shell, struct error *error)
{
    char *printed = last_line(&shell->output);
    char *complaint = NULL;
    shell_finish(shell, CLOSE_PATIENCE_S, &complaint);
    const char *detail = complaint[0] ? complaint : printed;
    error_set_cause(error, "the login shell on %s did not run our command%s%s", shell->target_name,
                    detail[0] ? ": " : "", detail);
    free(complaint);
    free(printed);
    return suggest(error,
                   "Check that `ssh %s true` works, and that the shell's start-up files "
                   "read no input.",
                   shell->target_name);
}

int shell_start(struct shell *shell, const char *script, struct error *error)
{
    char *announced = xasprintf("echo \"" SCRIPT_MARKER "\"; %s", script);
    int result = shell->connection ? start_remote(shell, announced, error)
                                   : start_local(shell, announced, error);
    free(announced);
    if (result < 0) {
        shell_finish(shell, 0, NULL);
        return -1;
    }
    ssize_t offset = shell_await(shell, SCRIPT_MARKER "\n");
    if (offset < 0)
        return explain_silent_shell(shell, error);
    buffer_consume(&shell->output, (size_t)offset + strlen(SCRIPT_MARKER "\n"));
    return 0;
}

int shell_finish(struct shell *shell, int patience_s, char **last_error)
{
    struct buffer errors = {0};
    int status = -1;
    fd_close(&shell->fd);
    if (shell->bridge)
        status = ssh_bridge_finish(shell->bridge, patience_s, &errors);
    if (shell->pid > 0)
        status = subprocess_wait(shell->pid);
    subprocess_read_log(&shell->log, &errors);
    if (last_error)
        *last_error = last_line(&errors);
    buffer_free(&errors);
    buffer_free(&shell->output);
    shell->bridge = NULL;
    shell->pid = 0;
    return status;
}

void shell_close(struct shell *shell)
{
    shell_finish(shell, CLOSE_PATIENCE_S, NULL);
    ssh_connection_close(shell->connection);
    shell->connection = NULL;
}
