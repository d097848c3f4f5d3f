/* What a capture's notes add up to: the latest on each subject. */
#ifndef HOST_CAPTURE_NOTES_H
#define HOST_CAPTURE_NOTES_H

#include <stdbool.h>

#include "base/bytes.h"
#include "base/map.h"
#include "proto/capture.pb-c.h"

struct notes {
    /* Single notes are NULL until seen. Lists are in the order of first mention. */
    Gpr__Notes *all;
    struct map positions;
};

void notes_init(struct notes *notes);
/* False if `packed` is not a Notes message, or a list would pass its limit. */
bool notes_merge(struct notes *notes, struct bytes packed);
void notes_free(struct notes *notes);

/* NULL when the capture does not say. */
const Gpr__Process *notes_process(const struct notes *notes, uint64_t id);
const Gpr__Thread *notes_thread(const struct notes *notes, uint64_t process, uint64_t tid);
const Gpr__Device *notes_device(const struct notes *notes, uint64_t process, uint64_t id);

#endif
