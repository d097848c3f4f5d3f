#include "host/run/live_line.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "host/console/console.h"

#define ERASE_LINE "\r\033[K"

bool is_in_foreground(int fd)
{
    pid_t foreground = tcgetpgrp(fd);
    return foreground <= 0 || foreground == getpgrp();
}

struct live_line live_line_start(void)
{
    return (struct live_line){.is_enabled = is_capable_terminal(stderr),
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
    /* A line that wrapped could not be erased. */
    fprintf(stderr, ERASE_LINE "%.*s\r", (int)console_width(stderr) - 1, text);
    line->is_shown = true;
}

void live_line_hide(struct live_line *line)
{
    if (line->is_shown)
        fputs(ERASE_LINE, stderr);
    line->is_shown = false;
}
