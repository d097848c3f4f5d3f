/* Programs that the host runs on its own machine. */
#ifndef HOST_LINK_SUBPROCESS_H
#define HOST_LINK_SUBPROCESS_H

#include <sys/types.h>

#include "base/buffer.h"

enum subprocess_group {
    GROUP_SHARED,      /* Ctrl-C ends it with us */
    GROUP_SHARED_DEAF, /* it can ask on the terminal, and outlives Ctrl-C */
    GROUP_OWN_SESSION, /* the terminal does not reach it */
};

/*
 * Starts a program found on PATH, with `fds` as its standard streams; -1 keeps ours. Returns its
 * pid, or -1 with errno. One that cannot be run exits with 127.
 */
pid_t subprocess_start(char *const arguments[], const int fds[3], enum subprocess_group group);

/* The exit status, as a shell gives it. */
int subprocess_wait(pid_t pid);

/* Runs a program with no input, and returns its exit status. `errors` may be NULL to keep ours. */
int subprocess_capture(char *const arguments[], struct buffer *output, struct buffer *errors);

/* An unnamed file to collect a program's errors in, and its contents. The second closes it. */
int subprocess_open_log(void);
void subprocess_read_log(int *log, struct buffer *text);

#endif
