/* XXH64. It detects damage and change; it is no defence against forgery, which SSH provides. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

/* Hashes a regular file's contents. Returns 0, or -1 with errno. */
int hash_file(const char *path, uint64_t seed, uint64_t *hash);

#endif
