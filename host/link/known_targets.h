/* The targets that have been deployed to, newest first, kept under XDG_STATE_HOME. */
#ifndef HOST_LINK_KNOWN_TARGETS_H
#define HOST_LINK_KNOWN_TARGETS_H

#include <stddef.h>

#include "host/link/target.h"

#define TARGET_VARIABLE "GPREMOTE_TARGET"

struct known_targets {
    struct json_t *file;
};

/* Free them whether or not this succeeds. */
int known_targets_load(struct known_targets *known, struct error *error);
void known_targets_free(struct known_targets *known);

size_t known_targets_count(const struct known_targets *known);
/* Its strings are borrowed. */
struct target known_targets_get(const struct known_targets *known, size_t position);

/* Fills in a missing name with the default, and a missing SSH config with the deployed one. */
void known_targets_complete(const struct known_targets *known, struct target *target);

/* Saves the target as the newest, which makes it the default. */
int known_targets_remember(const struct target *target, struct error *error);

#endif
