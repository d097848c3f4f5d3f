/* The board files on the board: one directory per version, named after their hash. */
#ifndef AGENT_INSTALL_INSTALL_H
#define AGENT_INSTALL_INSTALL_H

#include <stdint.h>

#include "base/error.h"

/* The directory that this agent runs from, for the caller to free. NULL on failure. */
char *install_own_directory(struct error *error);

/* 0 if a file is missing or unreadable. */
uint64_t install_hash(const char *directory);

/* Verifies an upload against the hash, in hexadecimal, and renames it into place. */
int install_commit(const char *upload_directory, const char *expected_hash, struct error *error);

#endif
