#include "agent/board/identity.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/files.h"

Gpr__Board *board_identity(void)
{
    static Gpr__Board board = GPR__BOARD__INIT;
    static struct utsname system;
    if (board.hostname == system.nodename || uname(&system) < 0)
        return &board;
    board.hostname = system.nodename;
    board.architecture = system.machine;
    board.kernel = system.release;
    char *model = read_first_line("/sys/firmware/devicetree/base/model");
    if (model)
        board.model = model;
    return &board;
}

bool board_has_gpu(void)
{
    static const char *const nodes[] = {"/dev/nvidiactl", "/dev/nvhost-gpu", "/dev/nvgpu",
                                        "/dev/nvmap", "/dev/dxg"};
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        if (access(nodes[i], F_OK) == 0)
            return true;
    return false;
}
