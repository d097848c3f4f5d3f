#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/exit_status.h"
#include "base/files.h"
#include "base/text.h"
#include "host/cli/profile_options.h"
#include "host/cli/target_options.h"
#include "host/cli/verb.h"
#include "host/console/console.h"
#include "host/export/report.h"
#include "host/run/program.h"
#include "host/run/session.h"
#include "host/run/workspace.h"

enum {
    EXIT_OWN_FAILURE = 125,
    SUMMARY_TOP = 5,
};

struct profile {
    struct profile_options options;
    uint64_t start_ns;
    struct capture_writer writer;
    struct board board;
    enum program_origin origin;
    char *directory;
    char *program; /* what the board is asked to run */
    struct run_outcome outcome;
};

static int place_program(struct profile *profile, struct error *error)
{
    struct agent_link *link = &profile->board.link;
    const char *name = profile->options.command[0];
    const char *beside = profile->options.pushes.count ? profile->directory : NULL;
    if (profile->origin != PROGRAM_ON_HOST) {
        profile->program = xstrdup(name);
    } else if (target_is_local(&profile->board.target) && !beside) {
        say("running %s in place on this machine", name);
        profile->program = path_join(link->hello->start_directory, name);
    } else {
        profile->program = workspace_push_program(link, beside, name, error);
    }
    return profile->program ? 0 : -1;
}

static int prepare_board(struct profile *profile, struct error *error)
{
    const struct profile_options *options = &profile->options;
    struct agent_link *link = &profile->board.link;
    profile->origin = options->never_pushes_program
                          ? PROGRAM_ON_BOARD
                          : program_locate(options->command[0], link->build, error);
    if (profile->origin == PROGRAM_UNFIT) {
        profile->outcome.exit_status = EXIT_CANNOT_RUN;
        return -1;
    }
    profile->directory = workspace_directory(link, options->directory, options->pushes.count > 0);
    for (size_t i = 0; i < options->pushes.count; i++)
        if (workspace_push(link, profile->directory, options->pushes.items[i], error) < 0)
            return -1;
    if (options->pushes.count && !options->directory)
        say("the app's directory is %s", profile->directory);
    return place_program(profile, error);
}

static void explain_refusal(struct profile *profile, struct error *error)
{
    const char *name = profile->options.command[0];
    error_prefix(error, "on %s, ", profile->board.target.name);
    if (profile->origin == PROGRAM_NOT_EXECUTABLE &&
        profile->outcome.exit_status == EXIT_NOT_FOUND) {
        profile->outcome.exit_status = EXIT_CANNOT_RUN;
        error_set_fix(error,
                      "The %s here is not executable, so it was not pushed. Run chmod +x on it.",
                      name);
    }
}

static int run_app(struct profile *profile, struct error *error)
{
    const struct profile_options *options = &profile->options;
    Gpr__Start start = GPR__START__INIT;
    start.program = profile->program;
    start.n_arguments = options->command_count;
    start.arguments = options->command;
    /* The shell that starts a local agent drops variables whose names it dislikes. */
    for (char **own = environ; target_is_local(&profile->board.target) && *own; own++)
        *ARRAY_PUSH(start.environment, start.n_environment) = *own;
    for (size_t i = 0; i < options->environment.count; i++)
        *ARRAY_PUSH(start.environment, start.n_environment) = options->environment.items[i];
    start.directory = profile->directory;
    start.level = options->level;
    start.cupti_path = (char *)options->cupti_path;
    int result = session_run(&profile->board.link, &start, profile->origin != PROGRAM_ON_HOST,
                             &profile->writer, &profile->outcome, error);
    free(start.environment);
    if (result < 0 && !profile->outcome.has_started && !profile->board.link.wire.is_broken)
        explain_refusal(profile, error);
    return result;
}

static void report_failure(struct profile *profile, struct error *error)
{
    agent_link_explain(&profile->board.link, error);
    complain(error);
}

/* One missing file does not stop the rest. */
static int pull_files(struct profile *profile)
{
    const struct string_list *pulls = &profile->options.pulls;
    int result = 0;
    for (size_t i = 0; i < pulls->count && !profile->board.link.wire.is_broken; i++) {
        struct error error;
        if (workspace_pull(&profile->board.link, profile->directory, pulls->items[i],
                           profile->start_ns, &error) < 0) {
            report_failure(profile, &error);
            result = -1;
        }
    }
    return result;
}

static void summarise(const struct capture_writer *writer)
{
    struct error error;
    struct summary summary;
    if (summary_load(&summary, writer->file.path, &error) == 0) {
        fputc('\n', stderr);
        report_text(&summary, SUMMARY_TOP, stderr);
        fputc('\n', stderr);
        say("saved %s (%s)", writer->file.path, format_bytes(writer->size).text);
    } else {
        complain(&error);
    }
    summary_free(&summary);
}

static int profile_app(struct profile *profile)
{
    const struct profile_options *options = &profile->options;
    const struct run_outcome *outcome = &profile->outcome;
    struct error error;
    bool has_failed =
        capture_writer_open(&profile->writer, options->output, options->may_replace, &error) < 0 ||
        board_open(&profile->board, &options->target, &error) < 0 ||
        prepare_board(profile, &error) < 0 || run_app(profile, &error) < 0;
    if (has_failed)
        report_failure(profile, &error);
    if (outcome->has_left_processes)
        say("warning: the app left processes running; what they do from now on is not recorded");
    bool lacks_files = outcome->has_finished && pull_files(profile) < 0;
    board_close(&profile->board);
    if (profile->writer.has_begun)
        summarise(&profile->writer);

    if (!outcome->has_started && outcome->exit_status)
        return outcome->exit_status;
    /* If the app failed, that is the news, and most likely why its files are missing. */
    return has_failed || (lacks_files && outcome->exit_status == 0) ? EXIT_OWN_FAILURE
                                                                    : outcome->exit_status;
}

static int run(int argc, char **argv)
{
    struct profile profile = {.start_ns = clock_ns(CLOCK_REALTIME)};
    /* Not EXIT_USAGE, which could be taken for the app's status. */
    int status = profile_options_parse(&profile.options, argc, argv) ? EXIT_OWN_FAILURE : 0;
    if (profile.options.command)
        status = profile_app(&profile);
    capture_writer_close(&profile.writer);
    profile_options_free(&profile.options);
    free(profile.directory);
    free(profile.program);
    return status;
}

const struct verb profile_verb = {
    .name = "profile",
    .purpose = "run a program on a board, record it, and summarise",
    .help = profile_help,
    .run = run,
};
