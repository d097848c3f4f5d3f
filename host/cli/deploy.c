#include "host/cli/target_options.h"
#include "host/cli/verb.h"
#include "host/console/console.h"

static int deploy(const struct target *target, struct error *error)
{
    struct board board;
    int result = board_open(&board, target, error);
    if (result == 0 && !board.link.has_uploaded)
        say("the agent on %s is up to date; nothing was uploaded", target->name);
    if (result == 0)
        result = known_targets_remember(&board.target, error);
    if (result == 0) {
        const Gpr__Board *about = board.link.hello->board;
        say("%s (%s%s%s, Linux %s) is now the default target", target->name, about->model,
            about->model[0] ? ", " : "", about->architecture, about->kernel);
    }
    board_close(&board);
    return result;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        TARGET_LONG_OPTIONS, {"help", no_argument, NULL, 'h'}, {0}};
    struct target target = {0};
    int option = 0;
    while ((option = getopt_long(argc, argv, ":h" TARGET_SHORT_OPTIONS, options, NULL)) != -1)
        if (!take_target_option(&target, option))
            return other_option(&deploy_verb, option, argv);
    if (argc - optind != 1)
        return usage_error(&deploy_verb, "deploy takes one TARGET");
    target.name = argv[optind];

    struct error error;
    if (address_parse(target.name, &(struct address){0}, &error) < 0) {
        complain(&error);
        return EXIT_USAGE;
    }
    return exit_status_of(deploy(&target, &error), &error);
}

const struct verb deploy_verb = {
    .name = "deploy",
    .purpose = "install the agent on a board, and make it the default target",
    .help = "Usage: gpremote deploy [OPTIONS] TARGET\n"
            "\n"
            "Installs the agent in the user's home on TARGET, unless it is current, and makes\n"
            "TARGET the default. TARGET is local, an SSH alias, or [user@]host[:port].\n"
            "\n" TARGET_OPTIONS_HELP "\n"
            "Examples:\n"
            "  gpremote deploy xavier-nx\n"
            "  gpremote deploy --accept-new-host-key nvidia@192.168.55.1\n",
    .run = run,
};
