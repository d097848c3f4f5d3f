/* The board's GPUs, which each process may number in its own way. A zeroed struct has none. */
#ifndef HOST_TIMELINE_GPUS_H
#define HOST_TIMELINE_GPUS_H

#include "host/capture/notes.h"

struct gpus {
    const Gpr__Device **details; /* an entry is NULL if no process described that GPU */
    size_t count;
    struct map by_process_number;
    struct map by_identity;
};

/* The position of the GPU that `process` calls `number`, which is added if it is new. */
size_t gpus_find(struct gpus *gpus, const struct notes *notes, uint64_t process, uint64_t number);
void gpus_free(struct gpus *gpus);

#endif
