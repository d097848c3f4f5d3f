/* The host's side of a run: relays streams and signals, and saves the capture as it arrives. */
#ifndef HOST_RUN_SESSION_H
#define HOST_RUN_SESSION_H

#include "host/capture/writer.h"
#include "host/link/agent_link.h"

struct run_outcome {
    bool has_started;
    bool has_finished;
    bool has_left_processes;
    int exit_status; /* the app's, as a shell gives it; or 126 or 127 if it could not start */
};

/*
 * Fills in what `start` says about the terminal. `announce_program` asks for a line that says which
 * program the board found. A capture that cannot be saved fails the call, but not the app.
 */
int session_run(struct agent_link *link, Gpr__Start *start, bool announce_program,
                struct capture_writer *writer, struct run_outcome *outcome, struct error *error);

#endif
