#include "agent/run/listener.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/alloc.h"
#include "base/files.h"

static char *make_private_directory(const char *parent)
{
    /* A socket's whole path must fit in about 100 bytes. */
    if (!parent || parent[0] != '/' || strlen(parent) > 70)
        return NULL;
    char *directory = path_join(parent, "gpremote-XXXXXX");
    if (mkdtemp(directory))
        return directory;
    free(directory);
    return NULL;
}

int listener_open(struct listener *listener, struct error *error)
{
    *listener = (struct listener){.fd = -1};
    /* The runtime directory comes last, because a logout can wipe it. */
    const char *parents[] = {getenv("TMPDIR"), "/tmp", getenv("HOME"), getenv("XDG_RUNTIME_DIR")};
    for (size_t i = 0; i < COUNT_OF(parents) && !listener->directory; i++)
        listener->directory = make_private_directory(parents[i]);
    if (!listener->directory) {
        error_set_errno(error, "cannot create a directory in /tmp");
        return suggest(error, "Make /tmp writable, or free some space there.");
    }

    listener->path = path_join(listener->directory, "socket");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", listener->path);
    listener->fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener->fd < 0 ||
        setsockopt(listener->fd, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) < 0 ||
        bind(listener->fd, (struct sockaddr *)&address, sizeof address) < 0)
        return fail_errno(error, "cannot create the socket %s", listener->path);
    return 0;
}

static void take_rings(const struct cmsghdr *rights, struct arrival *arrival)
{
    size_t count = (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int);
    for (size_t i = 0; i < count; i++) {
        int fd = -1;
        memcpy(&fd, CMSG_DATA(rights) + i * sizeof fd, sizeof fd);
        if (!arrival->reader)
            arrival->reader = ring_reader_open(fd);
        fd_close(&fd);
    }
}

bool listener_accept(const struct listener *listener, struct arrival *arrival)
{
    *arrival = (struct arrival){0};
    _Alignas(
        struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(int))];
    struct iovec payload = {&arrival->handover, sizeof arrival->handover};
    struct msghdr message = {.msg_iov = &payload,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(listener->fd, &message, MSG_CMSG_CLOEXEC) < 0)
        return false;
    arrival->handover.program[sizeof arrival->handover.program - 1] = 0;

    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
        if (part->cmsg_type == SCM_RIGHTS)
            take_rings(part, arrival);
        if (part->cmsg_type == SCM_CREDENTIALS) {
            struct ucred sender;
            memcpy(&sender, CMSG_DATA(part), sizeof sender);
            arrival->pid = sender.pid;
        }
    }
    return true;
}

void listener_close(struct listener *listener)
{
    fd_close(&listener->fd);
    if (listener->directory)
        remove_tree(listener->directory);
    free(listener->directory);
    free(listener->path);
}
