/* The line of figures that a terminal shows below the app's output while it runs. */
#ifndef HOST_RUN_LIVE_LINE_H
#define HOST_RUN_LIVE_LINE_H

#include <stdbool.h>
#include <stdint.h>

#include "proto/control.pb-c.h"

struct live_line {
    bool is_enabled;
    bool is_shown;
    uint64_t start_ns;
};

struct live_line live_line_start(void);
void live_line_show(struct live_line *line, const Gpr__Progress *progress, uint64_t capture_bytes);
/* Call before anything else is written to the terminal. */
void live_line_hide(struct live_line *line);

/* False while the shell has this process in the background of terminal `fd`. */
bool is_in_foreground(int fd);

#endif
