/* One run: starts the app, relays its streams and signals, and sends its capture. */
#ifndef AGENT_RUN_RUN_H
#define AGENT_RUN_RUN_H

#include "proto/wire.h"

/* Answers with Started and at last Finished, or with a Failure. `start` is used before any read. */
void run_app(struct wire *wire, const Gpr__Start *start, const char *install_directory);

#endif
