/* Where things go on the board: the app's directory, the pushed program, and pushed and pulled
 * files. */
#ifndef HOST_RUN_WORKSPACE_H
#define HOST_RUN_WORKSPACE_H

#include "host/link/agent_link.h"

/*
 * The app's directory, for the caller to free: `chosen` if given; else, with files to push, one
 * kept for this host directory, so that nothing of the user's is overwritten; else the agent's.
 */
char *workspace_directory(const struct agent_link *link, const char *chosen, bool has_pushes);

/* A path inside the current directory keeps its place; any other keeps only its last part. */
char *workspace_relative_name(const char *path);

int workspace_push(struct agent_link *link, const char *directory, const char *path,
                   struct error *error);

/*
 * Returns the program's path on the board, for the caller to free, or NULL. With a `directory` it
 * goes among the pushed files, where its libraries are; otherwise into the cache.
 */
char *workspace_push_program(struct agent_link *link, const char *directory, const char *path,
                             struct error *error);

/* A file that has changed here since `run_start_ns`, by the wall clock, is kept. */
int workspace_pull(struct agent_link *link, const char *directory, const char *path,
                   uint64_t run_start_ns, struct error *error);

#endif
