#include "host/timeline/launches.h"

#include <stdlib.h>

#include "base/alloc.h"

void launches_add(struct launches *launches, struct launch launch)
{
    /* A driver call made by a runtime call shares its id. The app made the first. */
    if (map_get(&launches->positions, launch.process, launch.correlation))
        return;
    if (!launches->recent)
        launches->recent = xcalloc(LAUNCH_WINDOW, sizeof *launches->recent);
    size_t position = launches->added++ % LAUNCH_WINDOW;
    struct launch *slot = &launches->recent[position];
    if (launches->added > LAUNCH_WINDOW)
        map_set(&launches->positions, slot->process, slot->correlation, 0);
    *slot = launch;
    map_set(&launches->positions, launch.process, launch.correlation, position + 1);
}

const struct launch *launches_find(const struct launches *launches, const struct gpu_work *work)
{
    uint64_t known = map_get(&launches->positions, work->head.process, work->correlation);
    return known ? &launches->recent[known - 1] : NULL;
}

void launches_free(struct launches *launches)
{
    map_free(&launches->positions);
    free(launches->recent);
    *launches = (struct launches){0};
}
