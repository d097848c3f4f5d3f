/* What the tracer keeps for each thread that enters it. Only that thread touches it. */
#ifndef AGENT_TRACER_THREAD_H
#define AGENT_TRACER_THREAD_H

#include <pthread.h>

#include "agent/ring/writer.h"

struct traced_thread {
    struct ring_writer writer;
    uint32_t tid;
    uint64_t last_nvtx_ns;
    uint32_t *nvtx_depths; /* of pushed ranges, by domain number */
    size_t nvtx_depth_count;
};

/* Each entry point calls this before anything else. */
void threads_init(void);

/*
 * NULL when the process is not being traced. errno is preserved. The thread's name is recorded on
 * the first call, and again when the thread exits.
 */
struct traced_thread *current_thread(void);

/* Starts a thread of the tracer's own, with every signal blocked. Returns 0 or an errno. */
int start_tracer_thread(pthread_t *thread, void *(*run)(void *));

#endif
