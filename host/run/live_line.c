#include "host/run/live_line.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "host/console/console.h"

/* Each leaves the cursor, and anything that the user is typing to its left, as they were. */
#define FROM_COLUMN "\0337\033[%uG\033[K"
#define AND_BACK "\0338"

bool is_in_foreground(int fd)
{
    pid_t foreground = tcgetpgrp(fd);
    return foreground <= 0 || foreground == getpgrp();
}

struct live_line live_line_start(void)
{
    /* What reads a pipe, such as tee or less, may be drawing on the terminal too. */
    struct stat output;
    bool is_piped = fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode);
    return (struct live_line){.is_enabled = is_capable_terminal(stderr) && !is_piped,
                              .start_ns = monotonic_ns()};
}

void live_line_show(struct live_line *line, const Gpr__Progress *progress, uint64_t capture_bytes)
{
    if (!line->is_enabled || !is_in_foreground(STDERR_FILENO))
        return;
    char text[200];
    snprintf(text, sizeof text, "gpremote: %.1f s  %s events  %s  %s lost",
             (double)(monotonic_ns() - line->start_ns) / (double)NS_PER_S,
             format_count(progress->events).text, format_bytes(capture_bytes).text,
             format_count(progress->lost_events).text);
    unsigned width = console_width(stderr);
    unsigned length = (unsigned)strlen(text) < width ? (unsigned)strlen(text) : width - 1;
    live_line_hide(line);
    line->column = width - length;
    fprintf(stderr, FROM_COLUMN "%.*s" AND_BACK, line->column, (int)length, text);
}

void live_line_hide(struct live_line *line)
{
    if (line->column)
        fprintf(stderr, FROM_COLUMN AND_BACK, line->column);
    line->column = 0;
}
