/* Directories of which only the most recently used are kept: agent versions, pushed programs. */
#ifndef AGENT_INSTALL_CACHE_H
#define AGENT_INSTALL_CACHE_H

#include <stddef.h>

/* Marks an entry as used now, and protects it from pruning until this process ends. */
void cache_hold(const char *entry);

/* Removes all but the `kept` newest entries, sparing those held or used in the last minutes. */
void cache_prune(const char *directory, size_t kept);

#endif
