/* Follows every traced process of a run, from the handover of its ring to its end. */
#ifndef AGENT_RUN_COLLECTOR_H
#define AGENT_RUN_COLLECTOR_H

#include "agent/run/process.h"

struct collector {
    const struct listener *listener;
    struct recorder *recorder;
    struct evidence evidence;
    struct process *processes; /* those not yet seen to end */
    size_t process_count;
    uint32_t last_id;
};

/* The app is process 1, whether or not it ever uses CUDA or NVTX. */
void collector_add_app(struct collector *collector, pid_t pid, const char *name);
void collector_accept(struct collector *collector);
/* Returns how many records there were. */
size_t collector_drain(struct collector *collector);
/* Lets go of the processes that have ended, and brings the evidence up to date. */
void collector_review(struct collector *collector);
/* Signals the traced processes that have left the app's process group. */
void collector_signal_others(const struct collector *collector, pid_t group, int number);
/* Lets go of all of them. Unless they have just been killed, one that lives on is noted as such. */
void collector_finish(struct collector *collector, bool were_killed);

#endif
