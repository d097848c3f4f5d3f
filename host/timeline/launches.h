/* The recent calls that may have launched GPU work. A zeroed struct is empty. */
#ifndef HOST_TIMELINE_LAUNCHES_H
#define HOST_TIMELINE_LAUNCHES_H

#include "base/map.h"
#include "proto/events.h"

enum {
    /* Work is linked if it starts within this many calls of its launch. */
    LAUNCH_WINDOW = 1 << 18
};

struct launch {
    uint64_t process;
    uint64_t correlation;
    uint64_t call_number; /* among all of the capture's calls, from 0 */
    uint32_t scope;       /* the ranges around the call */
};

struct launches {
    struct launch *recent; /* a circle of LAUNCH_WINDOW */
    uint64_t added;
    struct map positions;
};

void launches_add(struct launches *launches, struct launch launch);
/* NULL if there is none. Valid until the next is added. */
const struct launch *launches_find(const struct launches *launches, const struct gpu_work *work);
void launches_free(struct launches *launches);

#endif
