/*
 * Records the calls that have a role through callbacks. Before 12.5 that is CUPTI's only way to
 * trace some calls without paying for all.
 */
#ifndef AGENT_TRACER_CALL_CALLBACKS_H
#define AGENT_TRACER_CALL_CALLBACKS_H

#include "agent/tracer/cupti_abi.h"
#include "agent/tracer/thread.h"

bool call_callbacks_are_safe(const struct cuda_setup *setup);

/* Runs on the calling thread, as a call is entered and as it is left. */
void on_call_callback(struct traced_thread *thread, enum callback_domain domain, uint32_t id,
                      const struct callback_data *data);

#endif
