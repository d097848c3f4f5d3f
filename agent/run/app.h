/* Starts the app in a session of its own, with the tracer in its environment. */
#ifndef AGENT_RUN_APP_H
#define AGENT_RUN_APP_H

#include <sys/types.h>

#include "base/error.h"
#include "proto/control.pb-c.h"

struct app {
    pid_t pid;
    char *path;        /* the program as found; the caller frees it */
    int stream_fds[3]; /* our ends of its input, output and errors, or -1; the caller closes them */
    uint32_t failure_code; /* 126 or 127 when the program itself is why it did not start */
};

struct tracer_setup {
    const char *library_path;
    const char *socket_path;
};

/* Changes this process's environment and directory to the app's. */
int app_start(struct app *app, const Gpr__Start *start, struct tracer_setup tracer,
              struct error *error);

/* Does nothing unless `fd` is a terminal. */
void set_window_size(int fd, const Gpr__WindowSize *window);

#endif
