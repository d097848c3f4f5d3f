#include "host/link/ssh_bridge.h"

#include <libssh/callbacks.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/files.h"

enum {
    BLOCK_BYTES = 65536,
    KEPT_ERROR_BYTES = 16384,
    POLL_PERIOD_MS = 1000,
};

struct ssh_bridge {
    ssh_session session;
    socket_t session_fd;
    ssh_channel channel;
    struct ssh_channel_callbacks_struct callbacks;
    pthread_t thread;
    int fd; /* the thread's end; -1 until it starts */
    bool has_thread;
    bool is_readable;
    bool is_closed;
    bool has_seen_eof;
    int exit_status;
    struct buffer output;
    struct buffer errors;
};

static int on_data(ssh_session session, ssh_channel channel, void *data, uint32_t size,
                   int is_error_stream, void *context)
{
    (void)session, (void)channel;
    struct ssh_bridge *bridge = context;
    buffer_append(is_error_stream ? &bridge->errors : &bridge->output, data, size);
    if (bridge->errors.size > KEPT_ERROR_BYTES)
        buffer_consume(&bridge->errors, bridge->errors.size - KEPT_ERROR_BYTES);
    return (int)size;
}

static void on_eof(ssh_session session, ssh_channel channel, void *context)
{
    (void)session, (void)channel;
    ((struct ssh_bridge *)context)->has_seen_eof = true;
}

static void on_close(ssh_session session, ssh_channel channel, void *context)
{
    (void)session, (void)channel;
    ((struct ssh_bridge *)context)->is_closed = true;
}

static void on_exit_status(ssh_session session, ssh_channel channel, int status, void *context)
{
    (void)session, (void)channel;
    ((struct ssh_bridge *)context)->exit_status = status;
}

static int on_readable(socket_t fd, int events, void *context)
{
    (void)fd, (void)events;
    ((struct ssh_bridge *)context)->is_readable = true;
    return 0;
}

struct ssh_bridge *ssh_bridge_new(ssh_session session)
{
    ssh_channel channel = ssh_channel_new(session);
    if (!channel)
        return NULL;
    struct ssh_bridge *bridge = xcalloc(1, sizeof *bridge);
    *bridge = (struct ssh_bridge){
        .session = session,
        .session_fd = ssh_get_fd(session),
        .channel = channel,
        .callbacks = {.size = sizeof bridge->callbacks,
                      .userdata = bridge,
                      .channel_data_function = on_data,
                      .channel_eof_function = on_eof,
                      .channel_close_function = on_close,
                      .channel_exit_status_function = on_exit_status},
        .fd = -1,
        .exit_status = -1,
    };
    ssh_set_channel_callbacks(channel, &bridge->callbacks);
    return bridge;
}

ssh_channel ssh_bridge_channel(const struct ssh_bridge *bridge)
{
    return bridge->channel;
}

static bool is_up(const struct ssh_bridge *bridge)
{
    return !bridge->is_closed && ssh_is_connected(bridge->session) &&
           !(ssh_get_status(bridge->session) & (SSH_CLOSED | SSH_CLOSED_ERROR));
}

/* Blocking here is the back-pressure: nothing more is read from the network meanwhile. */
static void deliver(struct ssh_bridge *bridge)
{
    write_all(bridge->fd, bridge->output.data, bridge->output.size);
    buffer_clear(&bridge->output);
    if (bridge->has_seen_eof)
        shutdown(bridge->fd, SHUT_WR);
}

/* Returns false at the end of the socket's data. */
static bool forward(struct ssh_bridge *bridge)
{
    uint8_t block[BLOCK_BYTES];
    ssize_t size = read(bridge->fd, block, sizeof block);
    if (size <= 0) {
        ssh_channel_send_eof(bridge->channel);
        return false;
    }
    for (ssize_t done = 0; done < size && is_up(bridge);) {
        int count = ssh_channel_write(bridge->channel, block + done, (uint32_t)(size - done));
        if (count < 0)
            return false;
        done += count;
        deliver(bridge);
    }
    return true;
}

static void *pump(void *context)
{
    struct ssh_bridge *bridge = context;
    ssh_event event = ssh_event_new();
    bool is_running = event && ssh_event_add_session(event, bridge->session) == SSH_OK &&
                      ssh_event_add_fd(event, bridge->fd, POLLIN, on_readable, bridge) == SSH_OK;
    for (deliver(bridge); is_running && is_up(bridge); deliver(bridge)) {
        bridge->is_readable = false;
        is_running = ssh_event_dopoll(event, POLL_PERIOD_MS) != SSH_ERROR;
        if (!bridge->is_readable || !is_up(bridge))
            continue;
        /* Writing polls the same event, which would spin on a socket that stays readable. */
        ssh_event_remove_fd(event, bridge->fd);
        if (forward(bridge))
            ssh_event_add_fd(event, bridge->fd, POLLIN, on_readable, bridge);
    }
    if (event) {
        ssh_event_remove_fd(event, bridge->fd);
        ssh_event_remove_session(event, bridge->session);
        ssh_event_free(event);
    }
    shutdown(bridge->fd, SHUT_RDWR);
    return NULL;
}

int ssh_bridge_start(struct ssh_bridge *bridge)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    bridge->fd = ends[1];

    /* Signals are the main thread's, to forward to the app. */
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    bridge->has_thread = pthread_create(&bridge->thread, NULL, pump, bridge) == 0;
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    if (!bridge->has_thread)
        fd_close(&ends[0]);
    return ends[0];
}

int ssh_bridge_finish(struct ssh_bridge *bridge, int patience_s, struct buffer *errors)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += patience_s;
    if (bridge->has_thread && pthread_timedjoin_np(bridge->thread, NULL, &deadline) != 0) {
        shutdown(bridge->session_fd, SHUT_RDWR);
        pthread_join(bridge->thread, NULL);
    }

    ssh_remove_channel_callbacks(bridge->channel, &bridge->callbacks);
    ssh_channel_free(bridge->channel);
    fd_close(&bridge->fd);
    if (errors)
        buffer_append(errors, bridge->errors.data, bridge->errors.size);
    int status = bridge->exit_status;
    buffer_free(&bridge->output);
    buffer_free(&bridge->errors);
    free(bridge);
    return status;
}
