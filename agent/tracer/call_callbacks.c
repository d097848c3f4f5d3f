#include "agent/tracer/call_callbacks.h"

#include "agent/tracer/activity.h"
#include "agent/tracer/flush.h"
#include "base/clock.h"

enum {
    DRIVER_12_0 = 12000,
    CUPTI_12_2 = 20, /* 12.0 and 12.1 cannot be told from 11.8 */
};

/* CUPTI 11 crashes in its launch callback when it looks up the name of a CUDA 12 kernel handle. */
bool call_callbacks_are_safe(const struct cuda_setup *setup)
{
    return setup->driver_version < DRIVER_12_0 || setup->cupti_version >= CUPTI_12_2;
}

void on_call_callback(struct traced_thread *thread, enum callback_domain domain, uint32_t id,
                      const struct callback_data *data)
{
    /* The runtime's own calls to the driver are not the app's. */
    if (data->site == CALL_ENTERED) {
        if (thread->call_depth++ == 0)
            thread->call_start_ns = monotonic_ns();
        return;
    }
    if (thread->call_depth == 0 || --thread->call_depth > 0)
        return;

    struct activity_call call = {
        .kind = domain == DOMAIN_DRIVER ? ACTIVITY_DRIVER_CALL : ACTIVITY_RUNTIME_CALL,
        .id = id,
        .start = thread->call_start_ns,
        .end = monotonic_ns(),
        .thread = thread->tid,
        .correlation = data->correlation,
        .result = data->result ? *data->result : 0,
    };
    struct translation translation = {.writer = &thread->writer,
                                      .level = GPR__TRACE_LEVEL__TRACE_WORK,
                                      .ignored_thread = flush_waiting_thread()};
    translate_activity(&translation, &call, sizeof call);
}
