#ifndef HOST_CLI_PROFILE_OPTIONS_H
#define HOST_CLI_PROFILE_OPTIONS_H

#include <stddef.h>

#include "host/link/target.h"
#include "proto/capture.pb-c.h"

struct string_list {
    char **items;
    size_t count;
};

/* A zeroed struct has the defaults. */
struct profile_options {
    struct target target;
    const char *output;
    bool may_replace;
    Gpr__TraceLevel level;
    const char *cupti_path;
    const char *directory;
    bool never_pushes_program;
    struct string_list environment; /* NAME=VALUE */
    struct string_list pushes;
    struct string_list pulls;
    char **command; /* NULL if there is nothing to run */
    size_t command_count;
};

extern const char profile_help[];

/* Returns 0, or EXIT_USAGE after saying why. Free the options either way. */
int profile_options_parse(struct profile_options *options, int argc, char **argv);
void profile_options_free(struct profile_options *options);

#endif
