#include "agent/run/app.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "agent/ring/ring.h"
#include "base/alloc.h"
#include "base/exit_status.h"
#include "base/files.h"

static void set_environment(const Gpr__Start *start, struct tracer_setup tracer)
{
    for (size_t i = 0; i < start->n_environment; i++) {
        const char *setting = start->environment[i];
        size_t length = strcspn(setting, "=");
        char *name = xstrndup(setting, length);
        setenv(name, setting + length + (setting[length] == '='), true);
        free(name);
    }
    setenv("CUDA_INJECTION64_PATH", tracer.library_path, true);
    setenv("NVTX_INJECTION64_PATH", tracer.library_path, true);
    setenv(SOCKET_VARIABLE, tracer.socket_path, true);
    setenv(LEVEL_VARIABLE,
           start->level == GPR__TRACE_LEVEL__TRACE_GPU   ? "gpu"
           : start->level == GPR__TRACE_LEVEL__TRACE_ALL ? "all"
                                                         : "work",
           true);
    if (start->cupti_path[0])
        setenv(CUPTI_VARIABLE, start->cupti_path, true);
}

static int enter_directory(const char *directory, struct error *error)
{
    if (!directory[0])
        return 0;
    if (chdir(directory) < 0) {
        error_set_errno(error, "cannot enter %s", directory);
        return suggest(error, "Give --cwd a directory that exists on the board.");
    }
    setenv("PWD", directory, true);
    return 0;
}

static const char *search_path(void)
{
    const char *path = getenv("PATH");
    return path ? path : "/usr/local/bin:/usr/bin:/bin";
}

/* As a shell does: the first executable file, or else the first file, for its error. */
static char *find_on_path(const char *name)
{
    char *fallback = NULL;
    for (const char *next = search_path(); next;) {
        int length = (int)strcspn(next, ":");
        char *path = length ? xasprintf("%.*s/%s", length, next, name) : xasprintf("./%s", name);
        next = next[length] ? next + length + 1 : NULL;
        struct stat status;
        bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
        if (is_file && access(path, X_OK) == 0) {
            free(fallback);
            return path;
        }
        if (is_file && !fallback)
            fallback = path;
        else
            free(path);
    }
    return fallback;
}

/* A relative path is tried in the app's directory, then in the one where the agent started. */
static char *find_program(const char *name, const char *first_directory)
{
    if (!strchr(name, '/'))
        return find_on_path(name);
    if (access(name, F_OK) == 0 || errno == EACCES)
        return xstrdup(name);
    char *path = first_directory ? path_join(first_directory, name) : NULL;
    if (path && access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static int not_found(struct app *app, const char *name, struct error *error)
{
    app->failure_code = EXIT_NOT_FOUND;
    error_set_cause(error, "%s was not found", name);
    if (!strchr(name, '/'))
        return suggest(error, "Give its full path, or set --env PATH=...; PATH there is %s",
                       search_path());
    char *directory = getcwd(NULL, 0);
    error_set_fix(error, "Check the path. The working directory there is %s",
                  directory ? directory : "gone");
    free(directory);
    return -1;
}

void set_window_size(int fd, const Gpr__WindowSize *window)
{
    if (window && fd >= 0)
        ioctl(fd, TIOCSWINSZ,
              &(struct winsize){.ws_row = (unsigned short)window->rows,
                                .ws_col = (unsigned short)window->columns});
}

/* On a terminal, programs write line by line and in colour, as they would untraced. */
static int open_terminal(int ends[2], const Gpr__WindowSize *window)
{
    char name[64];
    struct termios settings;
    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[0] >= 0 && unlockpt(ends[0]) == 0 && ptsname_r(ends[0], name, sizeof name) == 0)
        ends[1] = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[1] < 0 || tcgetattr(ends[1], &settings) < 0) {
        fd_close(&ends[0]);
        fd_close(&ends[1]);
        return -1;
    }
    /* The user's real terminal translates newlines; this one must pass bytes through. */
    settings.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(ends[1], TCSANOW, &settings);
    set_window_size(ends[0], window);
    return 0;
}

static int open_streams(struct app *app, const Gpr__Start *start, int child_fds[3])
{
    const bool wants_terminal[3] = {false, start->output_is_terminal, start->errors_are_terminal};
    for (int i = 0; i < (start->errors_join_output ? 2 : 3); i++) {
        int ends[2] = {-1, -1};
        if (!(wants_terminal[i] && open_terminal(ends, start->window) == 0) &&
            pipe2(ends, O_CLOEXEC) < 0)
            return -1;
        app->stream_fds[i] = ends[i == STDIN_FILENO];
        child_fds[i] = ends[i != STDIN_FILENO];
        fd_set_nonblocking(app->stream_fds[i]);
    }
    return 0;
}

static bool is_text_file(const char *path)
{
    char start[80];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? -1 : read(fd, start, sizeof start);
    fd_close(&fd);
    return count >= 0 && !memchr(start, 0, (size_t)count);
}

/* Runs in the child. `arguments` has a spare element before it. Returns only on failure. */
static void become_app(const char *path, char **arguments, const int fds[3])
{
    setsid();
    for (int i = 0; i < 3; i++)
        dup2(fds[i] >= 0 ? fds[i] : fds[STDOUT_FILENO], i);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    execv(path, arguments);
    int cause = errno;
    if (cause == ENOEXEC && is_text_file(path)) {
        arguments[-1] = "sh";
        arguments[0] = (char *)path;
        execv("/bin/sh", arguments - 1);
    }
    errno = cause;
}

static int explain_exec_failure(struct app *app, int cause, struct error *error)
{
    app->failure_code = cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    errno = cause;
    if (cause == ENOENT) {
        error_set_cause(error, "cannot run %s: its interpreter or dynamic loader is missing",
                        app->path);
        return suggest(error, "Check a script's #! line and line endings, or build the program "
                              "for the board's system.");
    }
    error_set_errno(error, "cannot run %s", app->path);
    if (cause == ENOEXEC)
        return suggest(error, "Build it for the board's architecture.");
    if (cause == EACCES)
        return suggest(error, "It must be an executable file (chmod +x), on a file system that is "
                              "not mounted noexec.");
    return -1;
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat a;
    struct stat b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && file_is_same(&a, &b);
}

static int spawn(struct app *app, const Gpr__Start *start, const int child_fds[3],
                 struct error *error)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) < 0)
        return fail_errno(error, "cannot create a pipe");
    char **arguments = xcalloc(start->n_arguments + 3, sizeof *arguments);
    for (size_t i = 0; i < start->n_arguments; i++)
        arguments[i + 1] = start->arguments[i];
    /* Programs find their files through argv[0], so it has to lead to wherever this one is. */
    if (start->n_arguments && strchr(start->program, '/') &&
        !is_same_file(start->arguments[0], app->path))
        arguments[1] = app->path;

    int cause = 0;
    app->pid = fork();
    if (app->pid == 0) {
        become_app(app->path, arguments + 1, child_fds);
        cause = errno;
        write_all(report[1], &cause, sizeof cause);
        _exit(EXIT_CANNOT_RUN);
    }
    int result = app->pid < 0 ? fail_errno(error, "cannot start a process") : 0;
    fd_close(&report[1]);
    if (result == 0 && read(report[0], &cause, sizeof cause) > 0) {
        waitpid(app->pid, NULL, 0);
        result = explain_exec_failure(app, cause, error);
    }
    fd_close(&report[0]);
    free(arguments);
    return result;
}

int app_start(struct app *app, const Gpr__Start *start, struct tracer_setup tracer,
              struct error *error)
{
    *app = (struct app){.stream_fds = {-1, -1, -1}};
    int child_fds[3] = {-1, -1, -1};
    char *first_directory = getcwd(NULL, 0);
    set_environment(start, tracer);
    int result = enter_directory(start->directory, error);
    if (result == 0 && !(app->path = find_program(start->program, first_directory)))
        result = not_found(app, start->program, error);
    if (result == 0 && open_streams(app, start, child_fds) < 0)
        result = fail_errno(error, "cannot create a pipe");
    if (result == 0)
        result = spawn(app, start, child_fds, error);
    for (int i = 0; i < 3; i++)
        fd_close(&child_fds[i]);
    free(first_directory);
    return result;
}
