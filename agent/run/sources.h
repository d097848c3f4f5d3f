/* Judges each source of data from what happened to the traced processes. */
#ifndef AGENT_RUN_SOURCES_H
#define AGENT_RUN_SOURCES_H

#include <sys/types.h>

#include "agent/run/recorder.h"
#include "base/error.h"

/* What the run has shown so far. It starts zeroed. */
struct evidence {
    uint64_t events[EVENT_KIND_COUNT];
    uint64_t launches;
    uint64_t dropped_ring_full;
    uint64_t dropped_by_cupti;
    bool has_uncounted_loss;
    bool has_traced_cuda;
    struct error cuda_problem;    /* the first; an empty cause for none */
    struct error process_problem; /* likewise */
};

/* Adds the change between two snapshots of one process's ring. */
void evidence_add(struct evidence *evidence, const struct ring_snapshot *before,
                  const struct ring_snapshot *now, const char *name, pid_t pid);
/* `last` is the final snapshot of a process that has gone or is being left behind. */
void evidence_add_ending(struct evidence *evidence, const struct ring_snapshot *last,
                         const char *name, pid_t pid);
void evidence_add_survivor(struct evidence *evidence, const char *name, pid_t pid);
void evidence_add_untraceable(struct evidence *evidence, const char *name, pid_t pid, int cause);

/* Whether sources_record could say something new. */
bool evidence_changes_sources(const struct evidence *before, const struct evidence *now);
/* Notes the losses and the state of every source. */
void sources_record(const struct evidence *evidence, bool run_has_ended, struct recorder *recorder);

#endif
