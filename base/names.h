/* Numbers distinct byte strings from 1; the empty string is 0. A zeroed struct is an empty table.
 */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/map.h"

struct names {
    size_t count;
    struct buffer text;
    struct buffer ends; /* a size_t per name: where it ends in `text` */
    struct map by_hash;
};

/* Returns 0 if the name is absent. */
uint64_t names_find(const struct names *names, struct bytes name);
uint64_t names_add(struct names *names, struct bytes name);
/* Valid until the next name is added. */
struct bytes names_get(const struct names *names, uint64_t id);
void names_clear(struct names *names);
void names_free(struct names *names);

#endif
