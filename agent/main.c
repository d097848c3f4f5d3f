/* The agent. The host runs it as `serve` to talk to it, and as `install HASH` to finish an upload.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/board/identity.h"
#include "agent/install/cache.h"
#include "agent/install/install.h"
#include "agent/run/run.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/files.h"
#include "proto/transfer.h"

enum {
    KEPT_PROGRAMS = 8
};

static void say_hello(struct wire *wire, char *install_directory)
{
    char *cache = xdg_directory("XDG_CACHE_HOME", ".cache");
    char *start = getcwd(NULL, 0);
    Gpr__Hello hello = GPR__HELLO__INIT;
    hello.files_hash = install_hash(install_directory);
    hello.board = board_identity();
    hello.install_directory = install_directory;
    hello.cache_directory = cache;
    hello.start_directory = start;
    buffer_append_text(&wire->out, WIRE_GREETING);
    wire_queue(wire, CONTROL(HELLO, hello, &hello));
    free(start);
    free(cache);
}

/* The host hears of a failed transfer from the transfer itself. */
static void receive_push(struct wire *wire, const Gpr__Push *push)
{
    char *path = path_join(push->directory, push->name);
    if (push->is_cached_program && make_directories(push->directory) == 0) {
        cache_hold(push->directory);
        char *programs = path_join(push->directory, "..");
        cache_prune(programs, KEPT_PROGRAMS);
        free(programs);
    }
    transfer_receive(wire, path, &(struct transfer){0}, &(struct error){0});
    free(path);
}

static void send_pull(struct wire *wire, const Gpr__Pull *pull, uint64_t run_start_ns)
{
    char *path = xstrdup(pull->path);
    transfer_send(wire, path, &(struct transfer){.run_start_ns = run_start_ns}, &(struct error){0});
    free(path);
}

/* Answers the host until it hangs up. */
static void serve(char *install_directory)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    cache_hold(install_directory);
    /* The coarse clock, so that no file written from now on is stamped earlier. */
    uint64_t start_ns = clock_ns(CLOCK_REALTIME_COARSE);
    struct wire wire;
    wire_init(&wire, STDIN_FILENO, STDOUT_FILENO);
    say_hello(&wire, install_directory);

    struct error ignored;
    const Gpr__Control *request = NULL;
    while (!wire.is_broken && (request = wire_receive(&wire, &ignored))) {
        /* Anything else is input or a signal that crossed with the end of the run. */
        if (request->body_case == GPR__CONTROL__BODY_PUSH)
            receive_push(&wire, request->push);
        else if (request->body_case == GPR__CONTROL__BODY_PULL)
            send_pull(&wire, request->pull, start_ns);
        else if (request->body_case == GPR__CONTROL__BODY_START)
            run_app(&wire, request->start, install_directory);
    }
    wire_free(&wire);
}

int main(int argc, char **argv)
{
    bool is_serve = argc == 2 && strcmp(argv[1], "serve") == 0;
    bool is_install = argc == 3 && strcmp(argv[1], "install") == 0;
    if (!is_serve && !is_install) {
        fputs("This is the agent of gpremote " GPREMOTE_VERSION ", which starts it by itself.\n",
              stderr);
        return 2;
    }

    struct error error;
    char *directory = install_own_directory(&error);
    int result = directory ? 0 : -1;
    if (result == 0 && is_serve)
        serve(directory);
    if (result == 0 && is_install)
        result = install_commit(directory, argv[2], &error);
    if (result < 0)
        fprintf(stderr, "%s. %s\n", error.cause, error.fix);
    free(directory);
    return result < 0;
}
