/* Starts CUPTI when the driver loads the tracer, and receives its buffers. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/tracer/activity.h"
#include "agent/tracer/buffer_pool.h"
#include "agent/tracer/call_callbacks.h"
#include "agent/tracer/calls.h"
#include "agent/tracer/cupti_clock.h"
#include "agent/tracer/flush.h"
#include "agent/tracer/libraries.h"
#include "agent/tracer/session.h"
#include "agent/tracer/thread.h"

static struct ring_status *status;
static Gpr__TraceLevel level;

static void lend_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    int saved_errno = errno;
    current_thread();
    *buffer = buffer_pool_take();
    *size = *buffer ? POOL_BUFFER_BYTES : 0;
    *max_records = 0;
    errno = saved_errno;
}

/* False if CUPTI could not step to the end. */
static bool translate_buffer(struct ring_writer *writer, uint8_t *buffer, size_t used)
{
    struct translation translation = {writer, level, cupti_clock_offset_ns(),
                                      flush_waiting_thread()};
    CUpti_Activity *next = NULL;
    unsigned result = nvidia.cuptiActivityGetNextRecord(buffer, used, &next);
    while (result == 0) {
        /* Sizes differ between releases that share a version number, so they are measured. */
        const uint8_t *record = (const uint8_t *)next;
        result = nvidia.cuptiActivityGetNextRecord(buffer, used, &next);
        const uint8_t *end = result == 0 ? (const uint8_t *)next : buffer + used;
        translate_activity(&translation, record, (size_t)(end - record));
    }
    return result == RESULT_NO_MORE;
}

static void receive_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                           size_t used)
{
    (void)size;
    int saved_errno = errno;
    struct traced_thread *thread = current_thread();
    bool translated = used == 0 || (thread && translate_buffer(&thread->writer, buffer, used));
    buffer_pool_return(buffer);

    size_t dropped = 0;
    bool counted = nvidia.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == 0;
    atomic_fetch_add(&status->dropped_by_cupti, dropped);
    if (!translated || !counted)
        atomic_store(&status->has_uncounted_loss, true);
    errno = saved_errno;
}

static void on_callback(void *user_data, unsigned domain, uint32_t id, const void *data)
{
    (void)user_data;
    /* Callbacks run on the app's threads: the chance to name one that will soon be gone. */
    struct traced_thread *thread = current_thread();
    if (thread && (domain == DOMAIN_DRIVER || domain == DOMAIN_RUNTIME))
        on_call_callback(thread, domain, id, data);
    const struct resource_data *resource = data;
    if (domain == DOMAIN_RESOURCE && id == CALLBACK_CONTEXT_CREATED)
        flush_add_context(resource->context);
    if (domain == DOMAIN_RESOURCE && id == CALLBACK_CONTEXT_ENDING)
        flush_remove_context(resource->context);
}

/* Keeps the first problem. Returns whether `result` is a success. */
static bool check(unsigned result, const char *purpose)
{
    struct cuda_setup *setup = &status->cuda;
    if (result == 0 || setup->problem[0])
        return result == 0;
    const char *name = NULL;
    if (nvidia.cuptiGetResultString(result, &name) != 0 || !name)
        name = "an unknown error";
    snprintf(setup->problem, RING_TEXT_BYTES, "CUPTI refused to %s: %s (%u)", purpose, name,
             result);

    const char *fix = "Check that the board's CUPTI matches its driver, or name one with --cupti.";
    if (result == RESULT_NO_PRIVILEGE)
        fix = "Log in to the board as root, or give this user access to the GPU's device nodes.";
    if (result == RESULT_ALREADY_SUBSCRIBED || result == RESULT_NO_MORE)
        fix = "Another profiler in the app holds CUPTI. Turn it off for this run.";
    snprintf(setup->fix, RING_TEXT_BYTES, "%s", fix);
    return false;
}

static unsigned enable_call(CUpti_SubscriberHandle subscriber, unsigned domain, uint32_t id)
{
    if (!nvidia.cuptiActivityEnableRuntimeApi || !nvidia.cuptiActivityEnableDriverApi)
        return nvidia.cuptiEnableCallback(true, subscriber, domain, id);
    return domain == DOMAIN_RUNTIME ? nvidia.cuptiActivityEnableRuntimeApi(id, true)
                                    : nvidia.cuptiActivityEnableDriverApi(id, true);
}

static void enable_calls(CUpti_SubscriberHandle subscriber)
{
    calls_load();
    if (level == GPR__TRACE_LEVEL__TRACE_ALL || !call_callbacks_are_safe(&status->cuda)) {
        check(nvidia.cuptiActivityEnable(ACTIVITY_RUNTIME_CALL), "trace runtime calls");
        check(nvidia.cuptiActivityEnable(ACTIVITY_DRIVER_CALL), "trace driver calls");
        return;
    }
    for (unsigned domain = DOMAIN_DRIVER; domain <= DOMAIN_RUNTIME; domain++)
        for (uint32_t id = 1; id < CALL_ID_LIMIT; id++)
            if (call_lookup(domain, id)->role != GPR__CALL_ROLE__ROLE_OTHER)
                check(enable_call(subscriber, domain, id), "trace a call");
}

/* Kernels are traced by now. What fails here is reported, and the rest goes on. */
static void enable_details(CUpti_SubscriberHandle subscriber)
{
    check(nvidia.cuptiEnableCallback(true, subscriber, DOMAIN_RESOURCE, CALLBACK_CONTEXT_CREATED),
          "report new contexts");
    check(nvidia.cuptiEnableCallback(true, subscriber, DOMAIN_RESOURCE, CALLBACK_CONTEXT_ENDING),
          "report ending contexts");
    check(nvidia.cuptiActivityEnable(ACTIVITY_DEVICE), "describe the GPUs");
    check(nvidia.cuptiActivityEnable(ACTIVITY_COPY), "trace copies");
    check(nvidia.cuptiActivityEnable(ACTIVITY_PEER_COPY), "trace copies between GPUs");
    check(nvidia.cuptiActivityEnable(ACTIVITY_MEMSET), "trace memsets");
    if (level == GPR__TRACE_LEVEL__TRACE_GPU)
        return;

    enable_calls(subscriber);
    check(nvidia.cuptiEnableCallback(true, subscriber, DOMAIN_RESOURCE, CALLBACK_STREAM_CREATED),
          "report new streams");
    if (nvidia.cuptiActivityEnable(ACTIVITY_MEMORY_OPERATION) != 0)
        check(nvidia.cuptiActivityEnable(ACTIVITY_MEMORY_LIFETIME), "trace allocations");
    if (level == GPR__TRACE_LEVEL__TRACE_ALL)
        check(nvidia.cuptiActivityEnable(ACTIVITY_SYNC), "trace synchronisations");
}

static bool start_tracing(void)
{
    /* Subscribing comes first: it fails if another profiler is here, whose buffers we would take.
     */
    CUpti_SubscriberHandle subscriber = NULL;
    if (!libraries_load(&status->cuda) ||
        !check(nvidia.cuptiSubscribe(&subscriber, on_callback, NULL), "start") ||
        !check(nvidia.cuptiSetThreadIdType(THREAD_IDS_FROM_KERNEL), "give thread ids"))
        return false;

    /* Only a saving, and 10.2 does not know it. */
    uint8_t zeroed = true;
    nvidia.cuptiActivitySetAttribute(ATTRIBUTE_BUFFERS_ARE_ZEROED, &(size_t){sizeof zeroed},
                                     &zeroed);
    if (!check(nvidia.cuptiActivityRegisterCallbacks(lend_buffer, receive_buffer),
               "take buffers") ||
        !check(nvidia.cuptiActivityEnable(ACTIVITY_KERNEL), "trace kernels"))
        return false;
    enable_details(subscriber);
    if (!flush_start(status))
        atomic_store(&status->has_uncounted_loss, true);
    return true;
}

static Gpr__TraceLevel chosen_level(void)
{
    const char *name = getenv(LEVEL_VARIABLE);
    if (name && strcmp(name, "gpu") == 0)
        return GPR__TRACE_LEVEL__TRACE_GPU;
    return name && strcmp(name, "all") == 0 ? GPR__TRACE_LEVEL__TRACE_ALL
                                            : GPR__TRACE_LEVEL__TRACE_WORK;
}

TRACER_ENTRY_POINT int InitializeInjection(void);

/* The driver calls this while it initialises. It returns 1 whatever happens, so the app runs on. */
int InitializeInjection(void)
{
    static atomic_flag has_run = ATOMIC_FLAG_INIT;
    int saved_errno = errno;
    threads_init();
    struct traced_thread *thread = atomic_flag_test_and_set(&has_run) ? NULL : current_thread();
    if (thread) {
        status = &thread->writer.ring->status;
        level = chosen_level();
        atomic_store(&status->cuda_phase, CUDA_STARTING);
        atomic_store(&status->cuda_phase, start_tracing() ? CUDA_TRACING : CUDA_FAILED);
    }
    errno = saved_errno;
    return 1;
}
