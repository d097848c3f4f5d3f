#include "base/names.h"

#include "base/hash.h"

/* Names with equal hashes are told apart by *probe, which is left at the first free value. */
static uint64_t find(const struct names *names, struct bytes name, uint64_t hash, uint64_t *probe)
{
    for (*probe = 0;; ++*probe) {
        uint64_t id = map_get(&names->by_hash, hash, *probe);
        if (id == 0)
            return 0;
        struct bytes known = names_get(names, id);
        if (known.size == name.size && memcmp(known.data, name.data, name.size) == 0)
            return id;
    }
}

uint64_t names_find(const struct names *names, struct bytes name)
{
    uint64_t probe = 0;
    return name.size ? find(names, name, hash_bytes(name.data, name.size, 0), &probe) : 0;
}

uint64_t names_add(struct names *names, struct bytes name)
{
    if (name.size == 0)
        return 0;
    uint64_t hash = hash_bytes(name.data, name.size, 0);
    uint64_t probe = 0;
    uint64_t id = find(names, name, hash, &probe);
    if (id)
        return id;
    buffer_append(&names->text, name.data, name.size);
    buffer_append(&names->ends, &names->text.size, sizeof names->text.size);
    map_set(&names->by_hash, hash, probe, ++names->count);
    return names->count;
}

struct bytes names_get(const struct names *names, uint64_t id)
{
    if (id == 0 || id > names->count)
        return NO_BYTES;
    const size_t *ends = (const void *)names->ends.data;
    size_t start = id > 1 ? ends[id - 2] : 0;
    return (struct bytes){names->text.data + start, ends[id - 1] - start};
}

void names_clear(struct names *names)
{
    names->count = 0;
    buffer_clear(&names->text);
    buffer_clear(&names->ends);
    map_clear(&names->by_hash);
}

void names_free(struct names *names)
{
    buffer_free(&names->text);
    buffer_free(&names->ends);
    map_free(&names->by_hash);
    names->count = 0;
}
