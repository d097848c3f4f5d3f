#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "host/cli/verb.h"
#include "host/link/known_targets.h"

static void print_target(struct target target, bool is_default)
{
    char *name = text_for_terminal(bytes_of(target.name));
    char *config = text_for_terminal(bytes_of(target.ssh_config));
    printf("%c %s%s%s\n", is_default ? '*' : ' ', name, config[0] ? "  -F " : "", config);
    free(config);
    free(name);
}

static void print_targets(const struct known_targets *known)
{
    struct target chosen = {0};
    known_targets_complete(known, &chosen);
    print_target(chosen, true);
    for (size_t i = 0; i < known_targets_count(known); i++)
        if (strcmp(known_targets_get(known, i).name, chosen.name) != 0)
            print_target(known_targets_get(known, i), false);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, ":h", options, NULL);
    if (option != -1)
        return other_option(&targets_verb, option, argv);
    if (optind < argc)
        return usage_error(&targets_verb, "targets takes no arguments");

    struct error error;
    struct known_targets known;
    int result = known_targets_load(&known, &error);
    if (result == 0)
        print_targets(&known);
    known_targets_free(&known);
    return exit_status_of(result, &error);
}

const struct verb targets_verb = {
    .name = "targets",
    .purpose = "list the boards that have been deployed to",
    .help = "Usage: gpremote targets\n"
            "\n"
            "Lists the targets that have been deployed to. A * marks the default.\n",
    .run = run,
};
