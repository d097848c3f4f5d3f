#include "host/cli/verb.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "host/capture/newest.h"
#include "host/console/console.h"

int usage_error(const struct verb *verb, const char *format, ...)
{
    struct error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.cause, sizeof error.cause, format, arguments);
    va_end(arguments);
    error_set_fix(&error, "See `gpremote %s%s--help`.", verb ? verb->name : "", verb ? " " : "");
    complain(&error);
    return EXIT_USAGE;
}

int other_option(const struct verb *verb, int option, char **argv)
{
    if (option == 'h') {
        fputs(verb->help, stdout);
        return EXIT_SUCCESS;
    }
    const char *given = argv[optind - 1];
    if (option == ':')
        return usage_error(verb, "%s needs a value", given);
    if (optopt > 0 && optopt < 128 && strncmp(given, "--", 2) != 0)
        return usage_error(verb, "%s has no option -%c", verb->name, optopt);
    return usage_error(verb, "%s has no option %s", verb->name, given);
}

int exit_status_of(int result, const struct error *error)
{
    if (result >= 0)
        return EXIT_SUCCESS;
    complain(error);
    return EXIT_FAILURE;
}

char *chosen_capture(int argc, char **argv, struct error *error)
{
    if (optind < argc)
        return xstrdup(argv[optind]);
    char *path = newest_capture(error);
    if (path)
        say("reading %s, the newest capture here", path);
    return path;
}
