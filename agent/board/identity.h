/* What the board says about itself. */
#ifndef AGENT_BOARD_IDENTITY_H
#define AGENT_BOARD_IDENTITY_H

#include <stdbool.h>

#include "proto/capture.pb-c.h"

/* Read once, and kept for the life of the process. */
Gpr__Board *board_identity(void);

/* Whether any device node of an NVIDIA GPU exists, on a Jetson or with a discrete card. */
bool board_has_gpu(void);

#endif
