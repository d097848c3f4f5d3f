/* The board files that this binary carries, for each architecture. */
#ifndef HOST_LINK_BOARD_BUILDS_H
#define HOST_LINK_BOARD_BUILDS_H

#include <stdint.h>

#include "base/bytes.h"
#include "proto/board_files.h"

enum {
    BOARD_BUILD_COUNT = 2
};

struct board_build {
    const char *architecture; /* as `uname -m` prints it */
    unsigned elf_machine;
    struct bytes files[BOARD_FILE_COUNT]; /* empty if the build left this architecture out */
    uint64_t hash;
};

const struct board_build *board_builds(void);

#endif
