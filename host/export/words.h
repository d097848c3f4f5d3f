/* What every output calls the values that a capture stores as numbers. */
#ifndef HOST_EXPORT_WORDS_H
#define HOST_EXPORT_WORDS_H

#include <stdint.h>

#include "proto/capture.pb-c.h"

const char *copy_direction_word(uint64_t direction);
const char *memory_word(uint64_t memory);
const char *sync_word(uint64_t type);
const char *level_word(uint64_t level);

/* The app's command line, as valid UTF-8 for the caller to free. */
char *command_text(const Gpr__Run *run);

#endif
