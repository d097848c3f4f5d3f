/* A hash map from a pair of integers to a nonzero integer. A zeroed struct is an empty map. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

/* Returns 0 for an absent key. */
uint64_t map_get(const struct map *map, uint64_t first, uint64_t second);
/* A value of 0 removes the key. */
void map_set(struct map *map, uint64_t first, uint64_t second, uint64_t value);
void map_clear(struct map *map);
void map_free(struct map *map);

#endif
