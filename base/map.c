#include "base/map.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

struct map_slot {
    uint64_t first;
    uint64_t second;
    uint64_t value;
};

static size_t home_of(const struct map *map, uint64_t first, uint64_t second)
{
    uint64_t mixed = (first * 0x9e3779b97f4a7c15U) ^ second;
    mixed = (mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93U;
    return (size_t)(mixed ^ (mixed >> 32)) & (map->capacity - 1);
}

/* The key's slot, or the empty one where it would go. */
static size_t find(const struct map *map, uint64_t first, uint64_t second)
{
    size_t i = home_of(map, first, second);
    while (map->slots[i].value && (map->slots[i].first != first || map->slots[i].second != second))
        i = (i + 1) & (map->capacity - 1);
    return i;
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = xcalloc(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            map->slots[find(map, old.slots[i].first, old.slots[i].second)] = old.slots[i];
    free(old.slots);
}

/* Moves later entries back over the hole, so that no probe stops short of them. */
static void remove_at(struct map *map, size_t hole)
{
    size_t mask = map->capacity - 1;
    for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
        size_t home = home_of(map, map->slots[i].first, map->slots[i].second);
        if (((i - home) & mask) >= ((i - hole) & mask)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole].value = 0;
    map->count--;
}

uint64_t map_get(const struct map *map, uint64_t first, uint64_t second)
{
    return map->count ? map->slots[find(map, first, second)].value : 0;
}

void map_set(struct map *map, uint64_t first, uint64_t second, uint64_t value)
{
    if (map->count >= map->capacity / 4 * 3)
        grow(map);
    size_t i = find(map, first, second);
    if (value) {
        map->count += !map->slots[i].value;
        map->slots[i] = (struct map_slot){first, second, value};
    } else if (map->slots[i].value) {
        remove_at(map, i);
    }
}

void map_clear(struct map *map)
{
    if (map->count)
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
