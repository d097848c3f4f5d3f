/* The board's own libcuda and libcupti, opened at run time. */
#ifndef AGENT_TRACER_LIBRARIES_H
#define AGENT_TRACER_LIBRARIES_H

#include "agent/ring/ring.h"
#include "agent/tracer/cupti_abi.h"

#define DECLARE_FUNCTION(name, parameters) unsigned(*name) parameters;

struct libraries {
    DRIVER_FUNCTIONS(DECLARE_FUNCTION)
    CUPTI_FUNCTIONS(DECLARE_FUNCTION)
    CUPTI_PER_CALL_FUNCTIONS(DECLARE_FUNCTION) /* NULL where CUPTI lacks them */
};

/* Written once, by libraries_load. */
extern struct libraries nvidia;

/* Fills in `setup`: the versions and the path, or the problem and its fix. */
bool libraries_load(struct cuda_setup *setup);

#endif
