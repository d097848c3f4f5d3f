#include "host/timeline/gpus.h"

#include <stdlib.h>

#include "base/alloc.h"

size_t gpus_find(struct gpus *gpus, const struct notes *notes, uint64_t process, uint64_t number)
{
    uint64_t known = map_get(&gpus->by_process_number, process, number);
    if (known)
        return known - 1;

    const Gpr__Device *device = notes_device(notes, process, number);
    uint64_t identity[2] = {0, 0};
    if (device && device->uuid.len == sizeof identity)
        memcpy(identity, device->uuid.data, sizeof identity);
    if (!identity[0] && !identity[1])
        identity[1] = number;

    known = map_get(&gpus->by_identity, identity[0], identity[1]);
    if (!known) {
        *ARRAY_PUSH(gpus->details, gpus->count) = device;
        known = gpus->count;
        map_set(&gpus->by_identity, identity[0], identity[1], known);
    }
    map_set(&gpus->by_process_number, process, number, known);
    return known - 1;
}

void gpus_free(struct gpus *gpus)
{
    map_free(&gpus->by_process_number);
    map_free(&gpus->by_identity);
    free((void *)gpus->details);
    *gpus = (struct gpus){0};
}
