#include "host/link/ssh_connection.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/files.h"
#include "host/link/ssh_bridge.h"
#include "host/link/ssh_host_key.h"
#include "host/link/ssh_login.h"
#include "host/link/subprocess.h"

enum {
    MAX_HOPS = 8,
    DEAD_LINK_S = 30,
    REPLY_TIMEOUT_S = 60,
};

/* One SSH session. Each runs through a tunnel in the one before it. */
struct hop {
    struct ssh_settings settings;
    ssh_session session;
    struct ssh_bridge *tunnel; /* in the previous hop */
    pid_t proxy_pid;
    int fd; /* of the tunnel or the proxy, or -1 */
};

/* hops[0] is the board, and the last is the one reached directly. */
struct ssh_connection {
    struct hop hops[MAX_HOPS];
    size_t hop_count;
};

/* In "ProxyJump a,b" the board is behind b, which is behind a. Only a's own ProxyJump counts. */
static int plan_route(struct ssh_connection *connection, struct target target, struct error *error)
{
    char *jumps = NULL;
    for (;;) {
        if (connection->hop_count == MAX_HOPS) {
            error_set_cause(error, "the route to %s has more than %d jump hosts",
                            connection->hops[0].settings.alias, MAX_HOPS - 1);
            return suggest(error, "Check the SSH config for a ProxyJump that applies to itself.");
        }
        struct hop *hop = &connection->hops[connection->hop_count++];
        hop->fd = -1;
        if (ssh_settings_load(&hop->settings, &target, error) < 0)
            return -1;
        if (!jumps)
            jumps = hop->settings.proxy_jump;
        if (!jumps)
            return 0;
        char *comma = strrchr(jumps, ',');
        target.name = comma ? comma + 1 : jumps;
        if (comma)
            *comma = 0;
        else
            jumps = NULL;
    }
}

static int open_tunnel(struct hop *hop, const struct hop *through, struct error *error)
{
    const struct ssh_settings *settings = &hop->settings;
    hop->tunnel = ssh_bridge_new(through->session);
    if (hop->tunnel &&
        ssh_channel_open_forward(ssh_bridge_channel(hop->tunnel), settings->hostname,
                                 (int)strtol(settings->port, NULL, 10), "127.0.0.1", 0) == SSH_OK &&
        (hop->fd = ssh_bridge_start(hop->tunnel)) >= 0)
        return 0;
    error_set_cause(error, "the jump host %s cannot reach %s port %s: %s", through->settings.alias,
                    settings->hostname, settings->port, ssh_get_error(through->session));
    return suggest(error, "Check that the board is on, and that the jump host allows forwarding.");
}

static int start_proxy(struct hop *hop, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(error, "cannot create a socket");
    char *command = xasprintf("exec %s", hop->settings.proxy_command);
    hop->fd = ends[0];
    hop->proxy_pid = subprocess_start((char *[]){"/bin/sh", "-c", command, NULL},
                                      (int[]){ends[1], ends[1], -1}, GROUP_SHARED_DEAF);
    free(command);
    fd_close(&ends[1]);
    return hop->proxy_pid < 0 ? fail_errno(error, "cannot start the ProxyCommand") : 0;
}

static int explain_unreachable(const struct hop *hop, struct error *error)
{
    const struct ssh_settings *settings = &hop->settings;
    const char *detail = ssh_get_error(hop->session);
    error_set_cause(error, "cannot connect to %s (%s port %s): %s", settings->alias,
                    settings->hostname, settings->port, detail);
    if (hop->proxy_pid)
        return suggest(error, "Check the ProxyCommand: %s", settings->proxy_command);
    if (strstr(detail, "resolve"))
        return suggest(error, "Check the name, add it to your SSH config, or give the address as "
                              "user@192.168.55.1, which is a Jetson's on its USB port.");
    if (strstr(detail, "refused"))
        return suggest(error, "Check the port, and that an SSH server is running on the board.");
    return suggest(error, "Check that the board is on and reachable, and that `ssh %s` works.",
                   settings->alias);
}

/* Has the kernel give up on a board that has gone silent. */
static void watch_link(socket_t fd)
{
    setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){DEAD_LINK_S / 3}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPINTVL, &(int){DEAD_LINK_S / 6}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){DEAD_LINK_S * 1000}, sizeof(int));
}

static int connect_hop(struct hop *hop, const char *password, struct error *error)
{
    const struct ssh_settings *settings = &hop->settings;
    ssh_session session = hop->session = ssh_new();
    if (!session)
        return fail(error, "cannot start libssh");
    /* A proxy may have questions of its own for the user. */
    long timeout_s = hop->proxy_pid ? REPLY_TIMEOUT_S : settings->connect_timeout_s;
    ssh_options_set(session, SSH_OPTIONS_PROCESS_CONFIG, &(bool){false});
    ssh_options_set(session, SSH_OPTIONS_HOST, settings->hostname);
    ssh_options_set(session, SSH_OPTIONS_PORT_STR, settings->port);
    ssh_options_set(session, SSH_OPTIONS_USER, settings->user);
    ssh_options_set(session, SSH_OPTIONS_TIMEOUT, &timeout_s);
    /* A duplicate, because libssh releases differ on who closes a socket that they were given. */
    if (hop->fd >= 0)
        ssh_options_set(session, SSH_OPTIONS_FD, &(socket_t){fcntl(hop->fd, F_DUPFD_CLOEXEC, 0)});
    else
        ssh_options_set(session, SSH_OPTIONS_NODELAY, &(int){1});
    host_key_prefer_known(session, settings);

    if (ssh_connect(session) != SSH_OK)
        return explain_unreachable(hop, error);
    watch_link(ssh_get_fd(session));
    ssh_options_set(session, SSH_OPTIONS_TIMEOUT, &(long){REPLY_TIMEOUT_S});
    if (host_key_verify(session, settings, error) < 0)
        return -1;
    return ssh_login(session, settings, password, error);
}

struct ssh_connection *ssh_connection_open(const struct target *target, struct error *error)
{
    struct ssh_connection *connection = xcalloc(1, sizeof *connection);
    int result = plan_route(connection, *target, error);
    for (size_t i = connection->hop_count; result == 0 && i-- > 0;) {
        struct hop *hop = &connection->hops[i];
        if (i + 1 < connection->hop_count)
            result = open_tunnel(hop, hop + 1, error);
        else if (hop->settings.proxy_command)
            result = start_proxy(hop, error);
        /* The board's password is not for a jump host to see. */
        if (result == 0)
            result = connect_hop(hop, i == 0 ? getenv(PASSWORD_VARIABLE) : NULL, error);
    }
    if (result == 0)
        return connection;
    ssh_connection_close(connection);
    return NULL;
}

ssh_session ssh_connection_session(const struct ssh_connection *connection)
{
    return connection->hops[0].session;
}

void ssh_connection_close(struct ssh_connection *connection)
{
    for (size_t i = 0; connection && i < connection->hop_count; i++) {
        struct hop *hop = &connection->hops[i];
        if (hop->session) {
            ssh_disconnect(hop->session);
            ssh_free(hop->session);
        }
        shutdown(hop->fd, SHUT_RDWR);
        fd_close(&hop->fd);
        if (hop->tunnel)
            ssh_bridge_finish(hop->tunnel, 1, NULL);
        if (hop->proxy_pid > 0) {
            kill(hop->proxy_pid, SIGKILL);
            subprocess_wait(hop->proxy_pid);
        }
        ssh_settings_free(&hop->settings);
    }
    free(connection);
}
