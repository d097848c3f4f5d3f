/* Installs the board files with nothing but sh and cat on the board. */
#ifndef HOST_LINK_UPLOAD_H
#define HOST_LINK_UPLOAD_H

#include "host/link/board_builds.h"
#include "host/link/shell.h"

/* Where the versions live, as the board's shell spells it. */
#define INSTALL_ROOT "${XDG_DATA_HOME:-$HOME/.local/share}/gpremote"

/* The files appear under INSTALL_ROOT whole and verified, or not at all. */
int upload_board_files(struct shell *shell, const struct board_build *build, struct error *error);

#endif
