/* The line of figures that a terminal shows at the right of the cursor's row during a run. */
#ifndef HOST_RUN_LIVE_LINE_H
#define HOST_RUN_LIVE_LINE_H

#include <stdbool.h>
#include <stdint.h>

#include "proto/control.pb-c.h"

struct live_line {
    bool is_enabled;
    unsigned column; /* where it starts, from 1; 0 while it is hidden */
    uint64_t start_ns;
};

struct live_line live_line_start(void);
void live_line_show(struct live_line *line, const Gpr__Progress *progress, uint64_t capture_bytes);
/* Call before anything else is written to the terminal. */
void live_line_hide(struct live_line *line);

/* False while the shell has this process in the background of terminal `fd`. */
bool is_in_foreground(int fd);

#endif
