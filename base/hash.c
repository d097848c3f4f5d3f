#include "base/hash.h"

#include <fcntl.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/files.h"

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed)
{
    return XXH64(bytes ? bytes : "", size, seed);
}

int hash_file(const char *path, uint64_t seed, uint64_t *hash)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return -1;

    XXH64_state_t state;
    XXH64_reset(&state, seed);
    uint8_t block[65536];
    ssize_t count = 0;
    while ((count = read(fd, block, sizeof block)) > 0)
        XXH64_update(&state, block, (size_t)count);
    fd_close(&fd);
    *hash = XXH64_digest(&state);
    return count < 0 ? -1 : 0;
}
