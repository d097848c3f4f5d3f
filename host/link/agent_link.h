/* A conversation with a current agent on a target, which is installed first if need be. */
#ifndef HOST_LINK_AGENT_LINK_H
#define HOST_LINK_AGENT_LINK_H

#include "host/link/board_builds.h"
#include "host/link/shell.h"
#include "proto/wire.h"

struct agent_link {
    struct shell shell;
    struct wire wire;
    const struct board_build *build;
    Gpr__Hello *hello;
    bool has_uploaded;
};

/* Close the link whether or not this succeeds. */
int agent_link_open(struct agent_link *link, const struct target *target, struct error *error);
void agent_link_close(struct agent_link *link);

/* If the wire has broken, ends the link and rewrites the error to say why. Returns -1. */
int agent_link_explain(struct agent_link *link, struct error *error);

#endif
