#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "host/cli/verb.h"

static const struct verb *const verbs[] = {&deploy_verb, &profile_verb, &report_verb, &export_verb,
                                           &targets_verb};

static void print_help(FILE *out)
{
    fputs("Usage: gpremote VERB [OPTIONS]\n\nProfiles CUDA programs on another machine.\n\n", out);
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        fprintf(out, "  %-8s %s\n", verbs[i]->name, verbs[i]->purpose);
    fputs("\nSee `gpremote VERB --help` for its options.\n", out);
}

/* With a standard stream closed, the next file opened would take its place. */
static void fill_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

int main(int argc, char **argv)
{
    fill_closed_streams();
    /* A write past the size limit is reported where it fails. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);

    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("gpremote " GPREMOTE_VERSION);
        return 0;
    }
    bool wants_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
                      strcmp(argv[1], "help") == 0;
    if (wants_help && argc == 2) {
        print_help(stdout);
        return 0;
    }
    const char *name = argv[wants_help ? 2 : 1];
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (strcmp(name, verbs[i]->name) != 0)
            continue;
        return wants_help ? other_option(verbs[i], 'h', argv) : verbs[i]->run(argc - 1, argv + 1);
    }
    return usage_error(NULL, "there is no verb '%s'", name);
}
