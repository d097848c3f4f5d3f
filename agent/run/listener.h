/* The socket on which traced processes hand over their rings. Only this user can reach it. */
#ifndef AGENT_RUN_LISTENER_H
#define AGENT_RUN_LISTENER_H

#include <sys/types.h>

#include "agent/ring/reader.h"
#include "base/error.h"

/* Close it whether or not opening succeeds. */
struct listener {
    int fd;
    char *directory;
    char *path;
};

struct arrival {
    pid_t pid;
    struct ring_handover handover; /* its program name is terminated */
    struct ring_reader *reader;    /* for the caller to close; NULL if there is no usable ring */
};

int listener_open(struct listener *listener, struct error *error);
/* False when nobody is waiting. */
bool listener_accept(const struct listener *listener, struct arrival *arrival);
void listener_close(struct listener *listener);

#endif
