/* One traced program image: its ring, and the notes about it and its threads. */
#ifndef AGENT_RUN_PROCESS_H
#define AGENT_RUN_PROCESS_H

#include "agent/run/listener.h"
#include "agent/run/sources.h"
#include "base/map.h"

struct process {
    uint32_t id;
    pid_t pid;
    bool follows_exec;
    bool has_ended;
    char name[sizeof(((struct ring_handover *)0)->program)];
    struct ring_reader *reader; /* NULL for an app that has not used CUDA or NVTX */
    struct ring_snapshot snapshot;
    struct map thread_names; /* by tid: the hash of the name last noted, and where it came from */
    uint64_t last_thread;
    struct recorder *recorder;
    struct evidence *evidence;
};

void process_note(const struct process *process, uint64_t end_ns);
/* Returns how many records there were. */
size_t process_drain(struct process *process);
/* Adds the ring's counters and CUDA status to the evidence. */
void process_update_status(struct process *process);
bool process_is_alive(const struct process *process);
/* Drains it one last time, and releases what it holds. */
void process_finish(struct process *process);

#endif
