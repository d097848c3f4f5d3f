#include "host/run/program.h"

#include <elf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/files.h"

/* /usr/bin/python3, or a virtualenv's link to it, means the board's own. */
static bool belongs_to_the_system(const char *name)
{
    static const char *const directories[] = {"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/"};
    char *real = realpath(name, NULL);
    bool belongs = false;
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        size_t length = strlen(directories[i]);
        belongs |= strncmp(name, directories[i], length) == 0 ||
                   (real && strncmp(real, directories[i], length) == 0);
    }
    free(real);
    return belongs;
}

static const char *elf_architecture(const Elf64_Ehdr *header)
{
    static const struct {
        unsigned machine;
        const char *name;
    } known[] = {{EM_X86_64, "x86_64"},
                 {EM_AARCH64, "aarch64"},
                 {EM_386, "32-bit x86"},
                 {EM_ARM, "32-bit Arm"},
                 {EM_RISCV, "RISC-V"}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (header->e_machine == known[i].machine)
            return known[i].name;
    return "another architecture";
}

/* What the file was built for if that is not the board; NULL for a fitting program or a script. */
static const char *foreign_platform(const char *name, const struct board_build *board)
{
    Elf64_Ehdr header = {0};
    int fd = open(name, O_RDONLY | O_CLOEXEC);
    bool has_header = fd >= 0 && read(fd, &header, sizeof header) == sizeof header;
    fd_close(&fd);
    if (!has_header)
        return NULL;
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) == 0)
        return header.e_machine == board->elf_machine ? NULL : elf_architecture(&header);
    if (memcmp(header.e_ident, "\xcf\xfa\xed\xfe", 4) == 0)
        return "macOS";
    return memcmp(header.e_ident, "MZ\x90", 3) == 0 ? "Windows" : NULL;
}

enum program_origin program_locate(const char *name, const struct board_build *board,
                                   struct error *error)
{
    struct stat status;
    if (stat(name, &status) < 0 || !S_ISREG(status.st_mode) || belongs_to_the_system(name))
        return PROGRAM_ON_BOARD;
    if (access(name, X_OK) < 0)
        return PROGRAM_NOT_EXECUTABLE;
    const char *platform = foreign_platform(name, board);
    if (!platform)
        return PROGRAM_ON_HOST;
    error_set_cause(error, "%s has the wrong architecture: it is built for %s, and the board is %s",
                    name, platform, board->architecture);
    error_set_fix(error, "Build it for %s Linux, or pass --no-push to run the board's own %s.",
                  board->architecture, name);
    return PROGRAM_UNFIT;
}
