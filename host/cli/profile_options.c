#include "host/cli/profile_options.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "host/cli/target_options.h"
#include "host/cli/verb.h"
#include "host/export/words.h"
#include "host/run/workspace.h"

const char profile_help[] =
    "Usage: gpremote profile [OPTIONS] [--] PROGRAM [ARGS]\n"
    "\n"
    "Runs PROGRAM on a board under the tracer, saves the capture here, and summarises it.\n"
    "A PROGRAM that exists here is pushed; any other is looked up on the board. The exit\n"
    "status is the program's, or 125 if gpremote itself failed.\n"
    "\n"
    "  -t, --target TARGET    by default $" TARGET_VARIABLE ", the last deployed, then local\n"
    "  -o, --output FILE      by default a fresh name in this directory\n"
    "  --force                replace FILE if it exists\n"
    "  --trace gpu|work|all   gpu: kernels, copies, memsets and NVTX\n"
    "                         work: also the calls that submit, allocate or wait (default)\n"
    "                         all: every CUDA call\n"
    "  --push PATH            copy a file or directory into the app's directory first\n"
    "  --pull PATH            copy one back afterwards\n"
    "  --no-push              run the board's PROGRAM even if one exists here\n"
    "  --env NAME[=VALUE]     set a variable for the app; with no VALUE, to its value here\n"
    "  --cwd DIR              the app's directory on the board\n"
    "  --cupti PATH           the libcupti.so to use on the board\n" TARGET_OPTIONS_HELP "\n"
    "Examples:\n"
    "  gpremote profile ./app --its --args\n"
    "  gpremote profile -t orin -o run.gpr --push model.onnx --pull out.png ./app model.onnx\n"
    "  gpremote profile --cwd robot --env BATCH=4 python3 detect.py\n";

enum {
    OPTION_FORCE = FIRST_VERB_OPTION,
    OPTION_TRACE,
    OPTION_PUSH,
    OPTION_PULL,
    OPTION_NO_PUSH,
    OPTION_ENV,
    OPTION_CWD,
    OPTION_CUPTI,
};

static void add(struct string_list *list, char *item)
{
    *ARRAY_PUSH(list->items, list->count) = item;
}

static int take_level(struct profile_options *options, const char *word)
{
    for (Gpr__TraceLevel level = 0; level <= GPR__TRACE_LEVEL__TRACE_ALL; level++) {
        options->level = level;
        if (strcmp(word, level_word(level)) == 0)
            return 0;
    }
    return usage_error(&profile_verb, "--trace takes gpu, work or all, not '%s'", word);
}

static int take_variable(struct profile_options *options, const char *setting)
{
    if (setting[0] == '=')
        return usage_error(&profile_verb, "--env takes NAME=VALUE or NAME, and has no name");
    const char *value = getenv(setting);
    if (strchr(setting, '='))
        add(&options->environment, xstrdup(setting));
    else if (value)
        add(&options->environment, xasprintf("%s=%s", setting, value));
    else
        return usage_error(&profile_verb, "--env %s has no value, and %s is not set here", setting,
                           setting);
    return 0;
}

/* Two different paths can end up under one name, where the second would replace the first. */
static int add_path(struct string_list *list, const char *option, const char *path)
{
    int status = 0;
    char *name = workspace_relative_name(path);
    for (size_t i = 0; status == 0 && i < list->count; i++) {
        char *other = workspace_relative_name(list->items[i]);
        if (strcmp(name, other) == 0 && strcmp(path, list->items[i]) != 0)
            status = usage_error(&profile_verb, "%s %s and %s %s would both arrive as %s", option,
                                 list->items[i], option, path, name);
        free(other);
    }
    free(name);
    add(list, xstrdup(path));
    return status;
}

static int take_push(struct profile_options *options, const char *path)
{
    struct error error;
    if (access(path, R_OK) < 0) {
        error_set_errno(&error, "cannot push %s", path);
        return usage_error(&profile_verb, "%s", error.cause);
    }
    return add_path(&options->pushes, "--push", path);
}

static int take_option(struct profile_options *options, int option, const char *value, char **argv)
{
    switch (option) {
    case 't':
        options->target.name = value;
        return 0;
    case 'o':
        options->output = value;
        return 0;
    case OPTION_FORCE:
        options->may_replace = true;
        return 0;
    case OPTION_TRACE:
        return take_level(options, value);
    case OPTION_PUSH:
        return take_push(options, value);
    case OPTION_PULL:
        return add_path(&options->pulls, "--pull", value);
    case OPTION_NO_PUSH:
        options->never_pushes_program = true;
        return 0;
    case OPTION_ENV:
        return take_variable(options, value);
    case OPTION_CWD:
        options->directory = value;
        return 0;
    case OPTION_CUPTI:
        options->cupti_path = value;
        return 0;
    default:
        return take_target_option(&options->target, option)
                   ? 0
                   : other_option(&profile_verb, option, argv);
    }
}

int profile_options_parse(struct profile_options *options, int argc, char **argv)
{
    static const struct option known[] = {
        {"target", required_argument, NULL, 't'},
        {"output", required_argument, NULL, 'o'},
        {"force", no_argument, NULL, OPTION_FORCE},
        {"trace", required_argument, NULL, OPTION_TRACE},
        {"push", required_argument, NULL, OPTION_PUSH},
        {"pull", required_argument, NULL, OPTION_PULL},
        {"no-push", no_argument, NULL, OPTION_NO_PUSH},
        {"env", required_argument, NULL, OPTION_ENV},
        {"cwd", required_argument, NULL, OPTION_CWD},
        {"cupti", required_argument, NULL, OPTION_CUPTI},
        {"help", no_argument, NULL, 'h'},
        TARGET_LONG_OPTIONS,
        {0},
    };
    int option = 0;
    /* The + stops at PROGRAM: all that follows is the app's. */
    while ((option = getopt_long(argc, argv, "+:ht:o:" TARGET_SHORT_OPTIONS, known, NULL)) != -1) {
        if (optarg && !optarg[0])
            return usage_error(&profile_verb, "an option was given an empty value");
        int status = take_option(options, option, optarg ? optarg : "", argv);
        if (status != 0 || option == 'h')
            return status;
    }
    if (optind == argc || !argv[optind][0])
        return usage_error(&profile_verb, "profile needs a PROGRAM to run");
    options->command = argv + optind;
    options->command_count = (size_t)(argc - optind);
    return 0;
}

void profile_options_free(struct profile_options *options)
{
    strings_free(options->environment.items, options->environment.count);
    strings_free(options->pushes.items, options->pushes.count);
    strings_free(options->pulls.items, options->pulls.count);
}
