#include "host/link/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/exit_status.h"
#include "base/files.h"

enum {
    READ_BYTES = 4096,
    MAX_OUTPUT_BYTES = 1 << 20,
};

pid_t subprocess_start(char *const arguments[], const int fds[3], enum subprocess_group group)
{
    pid_t pid = fork();
    if (pid != 0)
        return pid;

    for (int i = 0; i < 3; i++)
        if (fds[i] >= 0)
            dup2(fds[i], i);
    signal(SIGPIPE, SIG_DFL);
    if (group == GROUP_OWN_SESSION)
        setsid();
    if (group == GROUP_SHARED_DEAF) {
        signal(SIGINT, SIG_IGN);
        signal(SIGQUIT, SIG_IGN);
    }
    execvp(arguments[0], arguments);
    _exit(EXIT_NOT_FOUND);
}

int subprocess_wait(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            return EXIT_NOT_FOUND;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void read_to_end(int fd, struct buffer *text)
{
    while (text->size < MAX_OUTPUT_BYTES && buffer_read(text, fd, READ_BYTES) > 0)
        continue;
}

int subprocess_open_log(void)
{
    return memfd_create("gpremote-log", MFD_CLOEXEC);
}

void subprocess_read_log(int *log, struct buffer *text)
{
    if (*log >= 0 && lseek(*log, 0, SEEK_SET) == 0)
        read_to_end(*log, text);
    fd_close(log);
}

int subprocess_capture(char *const arguments[], struct buffer *output, struct buffer *errors)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return EXIT_NOT_FOUND;
    int fds[3] = {open("/dev/null", O_RDONLY | O_CLOEXEC), ends[1],
                  errors ? subprocess_open_log() : -1};
    pid_t pid = subprocess_start(arguments, fds, GROUP_SHARED);
    fd_close(&fds[0]);
    fd_close(&fds[1]);
    read_to_end(ends[0], output);
    fd_close(&ends[0]);
    int status = pid < 0 ? EXIT_NOT_FOUND : subprocess_wait(pid);
    if (errors)
        subprocess_read_log(&fds[2], errors);
    return status;
}
