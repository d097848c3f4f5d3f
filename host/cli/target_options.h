/* The options of every verb that talks to a board. */
#ifndef HOST_CLI_TARGET_OPTIONS_H
#define HOST_CLI_TARGET_OPTIONS_H

#include <getopt.h>

#include "host/link/agent_link.h"
#include "host/link/known_targets.h"

enum {
    OPTION_ACCEPT_NEW_HOST_KEY = 256,
    FIRST_VERB_OPTION,
};

#define TARGET_SHORT_OPTIONS "F:"
#define TARGET_LONG_OPTIONS                                                  \
    {"ssh-config", required_argument, NULL, 'F'},                            \
    {                                                                        \
        "accept-new-host-key", no_argument, NULL, OPTION_ACCEPT_NEW_HOST_KEY \
    }
#define TARGET_OPTIONS_HELP                                               \
    "  -F, --ssh-config FILE  use this SSH config in place of your own\n" \
    "  --accept-new-host-key  trust an unknown host key without asking\n"

/* Returns whether `option` was one of these. */
bool take_target_option(struct target *target, int option);

/* A target with its defaults filled in, and the link to its agent. */
struct board {
    struct known_targets known;
    struct target target;
    struct agent_link link;
};

/* Close the board whether or not this succeeds. A zeroed one can be closed too. */
int board_open(struct board *board, const struct target *chosen, struct error *error);
void board_close(struct board *board);

#endif
