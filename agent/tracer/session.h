/* The process's connection to the agent. A forked child makes its own on first use. */
#ifndef AGENT_TRACER_SESSION_H
#define AGENT_TRACER_SESSION_H

#include "agent/ring/ring.h"

#define TRACER_ENTRY_POINT __attribute__((visibility("default")))

/* Hands a new ring to the agent on first use. NULL, then and later, if that fails. */
struct ring *session_ring(void);

#endif
