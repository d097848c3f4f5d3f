#include "host/console/console.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

enum {
    DEFAULT_WIDTH = 120,
    MAX_WIDTH = 100000,
};

static void print_line(const char *prefix, const char *text)
{
    char *safe = text_for_terminal(bytes_of(text));
    fprintf(stderr, "%s%s\n", prefix, safe);
    free(safe);
}

void say(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    print_line("gpremote: ", text);
    free(text);
}

void complain(const struct error *error)
{
    print_line(wants_colour(stderr) ? "gpremote: \033[1;31merror:\033[0m " : "gpremote: error: ",
               error->cause);
    if (error->fix[0])
        print_line("  fix: ", error->fix);
}

bool is_capable_terminal(FILE *stream)
{
    const char *type = getenv("TERM");
    return isatty(fileno(stream)) && !(type && strcmp(type, "dumb") == 0);
}

bool wants_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    return is_capable_terminal(stream) && !(refusal && refusal[0]);
}

unsigned console_width(FILE *stream)
{
    struct winsize window;
    if (ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        return window.ws_col;
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    return width > 0 && width <= MAX_WIDTH ? (unsigned)width : DEFAULT_WIDTH;
}
