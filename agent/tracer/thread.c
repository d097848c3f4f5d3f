#include "agent/tracer/thread.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/tracer/session.h"

static pthread_once_t init_once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static bool has_key;

static void record_name(struct traced_thread *thread)
{
    char name[17] = "";
    struct thread_record record = {.tid = thread->tid};
    if (thread->writer.ring && prctl(PR_GET_NAME, name) == 0)
        ring_write(&thread->writer, RECORD_THREAD, FIELDS_OF(record), bytes_of(name), NO_BYTES);
}

static void release(struct traced_thread *thread)
{
    if (thread)
        free(thread->stacks);
    free(thread);
}

static void on_thread_exit(void *state)
{
    struct traced_thread *thread = state;
    record_name(thread);
    ring_seal(&thread->writer);
    release(thread);
}

/* exit() runs no key destructors. */
static void on_process_exit(void)
{
    struct traced_thread *thread = pthread_getspecific(key);
    if (thread)
        record_name(thread);
}

static void forget_parents_thread(void)
{
    release(pthread_getspecific(key));
    pthread_setspecific(key, NULL);
}

static void init(void)
{
    has_key = pthread_key_create(&key, on_thread_exit) == 0 &&
              pthread_atfork(NULL, NULL, forget_parents_thread) == 0 &&
              atexit(on_process_exit) == 0;
}

void threads_init(void)
{
    pthread_once(&init_once, init);
}

static struct traced_thread *adopt_thread(void)
{
    int saved_errno = errno;
    struct traced_thread *thread = calloc(1, sizeof *thread);
    if (thread && pthread_setspecific(key, thread) != 0) {
        free(thread);
        thread = NULL;
    }
    if (thread) {
        thread->tid = (uint32_t)syscall(SYS_gettid);
        thread->writer.ring = session_ring();
        record_name(thread);
    }
    errno = saved_errno;
    return thread;
}

struct traced_thread *current_thread(void)
{
    if (!has_key)
        return NULL;
    struct traced_thread *thread = pthread_getspecific(key);
    if (!thread)
        thread = adopt_thread();
    return thread && thread->writer.ring ? thread : NULL;
}

int start_tracer_thread(pthread_t *thread, void *(*run)(void *))
{
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    int result = pthread_create(thread, NULL, run, NULL);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return result;
}
