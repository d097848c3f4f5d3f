#include "agent/tracer/session.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_handler_once = PTHREAD_ONCE_INIT;
static bool has_tried;
static struct ring *ring;

/* Returns the descriptor, or -1 with errno. */
static int create_ring(struct ring **mapped)
{
    /* Growing a file past this limit would kill the app with SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof **mapped) {
        errno = EFBIG;
        return -1;
    }
    int fd = (int)syscall(SYS_memfd_create, "gpremote-ring", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0)
        return -1;
    void *memory = MAP_FAILED;
    if (ftruncate(fd, sizeof **mapped) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        memory = mmap(NULL, sizeof **mapped, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED) {
        int cause = errno;
        close(fd);
        errno = cause;
        return -1;
    }
    madvise(memory, sizeof **mapped, MADV_DONTDUMP);
    *mapped = memory;
    return fd;
}

/* The socket is closed again: an app may close or reuse any descriptor that it did not open. */
static bool send_handover(const char *socket_path, struct ring_handover *handover, int ring_fd)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", socket_path);
    struct iovec payload = {handover, sizeof *handover};
    struct msghdr message = {
        .msg_name = &address, .msg_namelen = sizeof address, .msg_iov = &payload, .msg_iovlen = 1};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof ring_fd)] = {0};
    if (ring_fd >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *rights = (void *)control;
        *rights = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof ring_fd),
                                   .cmsg_level = SOL_SOCKET,
                                   .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(rights), &ring_fd, sizeof ring_fd);
    }

    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    struct timeval patience = {.tv_sec = 2};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    ssize_t sent = 0;
    do
        sent = sendmsg(fd, &message, MSG_NOSIGNAL);
    while (sent < 0 && errno == EINTR);
    close(fd);
    return sent > 0;
}

static struct ring *connect_to_agent(void)
{
    const char *socket_path = getenv(SOCKET_VARIABLE);
    if (!socket_path)
        return NULL;

    struct ring *created = NULL;
    int fd = create_ring(&created);
    struct ring_handover handover = {.error = fd < 0 ? errno : 0};
    const char *path = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    const char *slash = path ? strrchr(path, '/') : NULL;
    if (path)
        snprintf(handover.program, sizeof handover.program, "%s", slash ? slash + 1 : path);

    bool sent = send_handover(socket_path, &handover, fd);
    if (fd >= 0)
        close(fd);
    if (created && !sent)
        munmap(created, sizeof *created);
    return sent ? created : NULL;
}

/* Only the forking thread lives on, so the lock is made anew whoever held it. */
static void forget_parents_ring(void)
{
    if (ring)
        munmap(ring, sizeof *ring);
    ring = NULL;
    has_tried = false;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static void install_fork_handler(void)
{
    pthread_atfork(NULL, NULL, forget_parents_ring);
}

struct ring *session_ring(void)
{
    pthread_once(&fork_handler_once, install_fork_handler);
    pthread_mutex_lock(&lock);
    if (!has_tried)
        ring = connect_to_agent();
    has_tried = true;
    pthread_mutex_unlock(&lock);
    return ring;
}
