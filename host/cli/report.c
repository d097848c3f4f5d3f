#include "host/export/report.h"

#include <ctype.h>
#include <stdlib.h>

#include "host/cli/verb.h"

enum {
    DEFAULT_TOP = 15
};

static bool parse_top(const char *text, size_t *top)
{
    char *end = NULL;
    *top = strcmp(text, "all") == 0 ? SIZE_MAX : strtoull(text, &end, 10);
    return !end || (isdigit((unsigned char)text[0]) && !*end && *top > 0);
}

static int report(const char *path, bool as_json, size_t top, struct error *error)
{
    struct summary summary;
    int result = summary_load(&summary, path, error);
    if (result == 0 && as_json)
        report_json(&summary, stdout);
    else if (result == 0)
        report_text(&summary, top, stdout);
    summary_free(&summary);
    if (result == 0 && (fflush(stdout) != 0 || ferror(stdout)))
        return fail_errno(error, "cannot write the report");
    return result;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"format", required_argument, NULL, 'f'},
                                            {"top", required_argument, NULL, 'n'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *format = "text";
    size_t top = DEFAULT_TOP;
    int option = 0;
    while ((option = getopt_long(argc, argv, ":h", options, NULL)) != -1) {
        if (option == 'f')
            format = optarg;
        else if (option != 'n')
            return other_option(&report_verb, option, argv);
        else if (!parse_top(optarg, &top))
            return usage_error(&report_verb, "--top takes a positive number or all, not '%s'",
                               optarg);
    }
    bool as_json = strcmp(format, "json") == 0;
    if (!as_json && strcmp(format, "text") != 0)
        return usage_error(&report_verb, "--format takes text or json, not '%s'", format);
    if (argc - optind > 1)
        return usage_error(&report_verb, "report takes one FILE");

    struct error error;
    char *path = chosen_capture(argc, argv, &error);
    int result = path ? report(path, as_json, top, &error) : -1;
    free(path);
    return exit_status_of(result, &error);
}

const struct verb report_verb = {
    .name = "report",
    .purpose = "summarise a capture",
    .help = "Usage: gpremote report [OPTIONS] [FILE]\n"
            "\n"
            "Summarises a capture: by default, the newest in this directory.\n"
            "\n"
            "  --format text|json  text is the default\n"
            "  --top N|all         rows in each text table (15); JSON always has them all\n"
            "\n"
            "Examples:\n"
            "  gpremote report\n"
            "  gpremote report run.gpr --format json\n",
    .run = run,
};
