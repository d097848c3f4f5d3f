/* What the tracer keeps for each thread that enters it. Only that thread touches it. */
#ifndef AGENT_TRACER_THREAD_H
#define AGENT_TRACER_THREAD_H

#include <pthread.h>

#include "agent/ring/writer.h"

/* The pushed NVTX ranges of one domain. */
struct range_stack {
    uint32_t depth;
    uint64_t dropped_pushes; /* a bit for each depth, modulo 64 */
};

struct traced_thread {
    struct ring_writer writer;
    uint32_t tid;
    uint32_t call_depth; /* of CUDA calls seen through callbacks */
    uint64_t call_start_ns;
    uint64_t last_nvtx_ns;
    struct range_stack *stacks; /* by domain number */
    size_t stack_count;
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
