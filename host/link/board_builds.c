#include "host/link/board_builds.h"

#include <elf.h>

#include "base/hash.h"

/* board_files.S defines these. */
#define DECLARE_FILE(symbol)    \
    extern const char symbol[]; \
    extern const uint64_t symbol##_size
#define FILE_BYTES(symbol) ((struct bytes){symbol, symbol##_size})

DECLARE_FILE(aarch64_agent);
DECLARE_FILE(aarch64_tracer);
DECLARE_FILE(x86_64_agent);
DECLARE_FILE(x86_64_tracer);

static struct board_build describe(const char *architecture, unsigned elf_machine,
                                   struct bytes agent, struct bytes tracer)
{
    struct board_build build = {architecture, elf_machine, {agent, tracer}, 0};
    for (size_t i = 0; i < BOARD_FILE_COUNT; i++)
        build.hash = hash_bytes(build.files[i].data, build.files[i].size, build.hash);
    return build;
}

const struct board_build *board_builds(void)
{
    static struct board_build builds[BOARD_BUILD_COUNT];
    if (!builds[0].architecture) {
        builds[0] =
            describe("aarch64", EM_AARCH64, FILE_BYTES(aarch64_agent), FILE_BYTES(aarch64_tracer));
        builds[1] =
            describe("x86_64", EM_X86_64, FILE_BYTES(x86_64_agent), FILE_BYTES(x86_64_tracer));
    }
    return builds;
}
