/* Decides where the PROGRAM that the user named comes from. */
#ifndef HOST_RUN_PROGRAM_H
#define HOST_RUN_PROGRAM_H

#include "base/error.h"
#include "host/link/board_builds.h"

enum program_origin {
    PROGRAM_ON_HOST,
    PROGRAM_ON_BOARD,
    PROGRAM_NOT_EXECUTABLE, /* there is such a file here, but it is no program */
    PROGRAM_UNFIT,          /* a program here that the board cannot run; the error says why */
};

enum program_origin program_locate(const char *name, const struct board_build *board,
                                   struct error *error);

#endif
