#include "agent/tracer/cupti_clock.h"

#include "agent/tracer/libraries.h"
#include "base/clock.h"

enum {
    READINGS = 3
};

static _Atomic uint64_t settled_offset_ns;

uint64_t cupti_clock_offset_ns(void)
{
    uint64_t offset_ns = 0;
    uint64_t narrowest_ns = UINT64_MAX;
    for (int i = 0; i < READINGS; i++) {
        uint64_t cupti_ns = 0;
        uint64_t before_ns = monotonic_ns();
        unsigned result = nvidia.cuptiGetTimestamp(&cupti_ns);
        uint64_t width_ns = monotonic_ns() - before_ns;
        if (result == 0 && width_ns < narrowest_ns) {
            narrowest_ns = width_ns;
            offset_ns = cupti_ns - (before_ns + width_ns / 2);
        }
    }

    /* Within the reading's error the old offset stays, so that buffers line up with each other. */
    uint64_t settled_ns = atomic_load(&settled_offset_ns);
    uint64_t change_ns = offset_ns - settled_ns;
    if (change_ns <= narrowest_ns || -change_ns <= narrowest_ns)
        return settled_ns;
    atomic_store(&settled_offset_ns, offset_ns);
    return offset_ns;
}
