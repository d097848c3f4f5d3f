#include "agent/tracer/flush.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/tracer/libraries.h"
#include "agent/tracer/thread.h"
#include "base/clock.h"

enum {
    FLUSH_PERIOD_MS = 50,
    EXIT_PATIENCE_MS = 5000, /* for queued GPU work; a persistent kernel never ends */
    MAX_CONTEXTS = 128,
};

static struct ring_status *status;
static pid_t owner;
static _Atomic(CUcontext) contexts[MAX_CONTEXTS];
static _Atomic uint32_t waiting_thread;
static _Atomic bool has_had_context;
static bool has_flusher;
static sem_t stop_requested;
static sem_t flusher_stopped;
static sem_t gpu_idle;

static void replace_context(CUcontext old, CUcontext new)
{
    for (size_t i = 0; i < MAX_CONTEXTS; i++) {
        CUcontext expected = old;
        if (atomic_compare_exchange_strong(&contexts[i], &expected, new))
            return;
    }
}

void flush_add_context(CUcontext context)
{
    replace_context(NULL, context);
    atomic_store(&has_had_context, true);
}

void flush_remove_context(CUcontext context)
{
    replace_context(context, NULL);
}

uint32_t flush_waiting_thread(void)
{
    return atomic_load(&waiting_thread);
}

static bool wait_for(sem_t *event, uint64_t patience_ms)
{
    uint64_t deadline_ns = clock_ns(CLOCK_REALTIME) + patience_ms * NS_PER_MS;
    struct timespec deadline = {(time_t)(deadline_ns / NS_PER_S), (long)(deadline_ns % NS_PER_S)};
    int result = 0;
    do
        result = sem_timedwait(event, &deadline);
    while (result < 0 && errno == EINTR);
    return result == 0;
}

static void *flush_periodically(void *unused)
{
    prctl(PR_SET_NAME, "gpremote-flush");
    /* Before the first context there is no work to save, and CUPTI is still setting itself up. */
    while (!wait_for(&stop_requested, FLUSH_PERIOD_MS))
        if (atomic_load(&has_had_context))
            nvidia.cuptiActivityFlushAll(0);
    sem_post(&flusher_stopped);
    return unused;
}

static void *wait_for_contexts(void *unused)
{
    atomic_store(&waiting_thread, (uint32_t)syscall(SYS_gettid));
    for (size_t i = 0; i < MAX_CONTEXTS; i++) {
        CUcontext context = atomic_load(&contexts[i]);
        if (context && nvidia.cuCtxSetCurrent(context) == 0)
            nvidia.cuCtxSynchronize();
    }
    sem_post(&gpu_idle);
    return unused;
}

static bool start_detached(void *(*run)(void *))
{
    pthread_t thread;
    return start_tracer_thread(&thread, run) == 0 && pthread_detach(thread) == 0;
}

static void flush_at_exit(void)
{
    /* A forked child inherits the handler, but neither CUDA nor our threads. */
    if (getpid() != owner)
        return;
    if (start_detached(wait_for_contexts))
        wait_for(&gpu_idle, EXIT_PATIENCE_MS);

    /* Two flushes at once are unsafe before CUPTI 12.6.2. */
    sem_post(&stop_requested);
    if (has_flusher && !wait_for(&flusher_stopped, EXIT_PATIENCE_MS))
        return;
    if (nvidia.cuptiActivityFlushAll(FLUSH_FORCED) == 0)
        atomic_store(&status->cuda_phase, CUDA_FLUSHED);
}

bool flush_start(struct ring_status *ring_status)
{
    status = ring_status;
    owner = getpid();
    sem_init(&stop_requested, 0, 0);
    sem_init(&flusher_stopped, 0, 0);
    sem_init(&gpu_idle, 0, 0);
    has_flusher = atexit(flush_at_exit) == 0 && start_detached(flush_periodically);
    return has_flusher;
}
