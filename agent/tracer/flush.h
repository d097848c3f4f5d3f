/* Makes CUPTI hand over its records: periodically, and at exit once the GPU has finished. */
#ifndef AGENT_TRACER_FLUSH_H
#define AGENT_TRACER_FLUSH_H

#include "agent/ring/ring.h"
#include "agent/tracer/cupti_abi.h"

/* False if only the flush at exit could be set up, or not even that. */
bool flush_start(struct ring_status *status);

/* The contexts to wait for at exit. Thread-safe. */
void flush_add_context(CUcontext context);
void flush_remove_context(CUcontext context);

/* The id of the thread that does that waiting, or 0. */
uint32_t flush_waiting_thread(void);

#endif
