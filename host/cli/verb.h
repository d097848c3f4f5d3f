/* The verbs of the command line, and what they share. */
#ifndef HOST_CLI_VERB_H
#define HOST_CLI_VERB_H

#include <getopt.h>

#include "base/error.h"

enum {
    EXIT_USAGE = 2
};

struct verb {
    const char *name;
    const char *purpose;
    const char *help;
    /* argv[0] is the verb's name. Returns the exit status. */
    int (*run)(int argc, char **argv);
};

extern const struct verb deploy_verb;
extern const struct verb profile_verb;
extern const struct verb targets_verb;
extern const struct verb report_verb;
extern const struct verb export_verb;

/* Prints the problem and where to find help, and returns EXIT_USAGE. */
int usage_error(const struct verb *verb, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/*
 * For what getopt_long returns that is not one of the verb's own options: prints the help for 'h'
 * and returns 0, or reports the mistake. The option string must start with ':' or "+:".
 */
int other_option(const struct verb *verb, int option, char **argv);

/* Prints the error if `result` is negative. Returns the exit status. */
int exit_status_of(int result, const struct error *error);

/* The FILE operand, or else the newest capture, for the caller to free. NULL on failure. */
char *chosen_capture(int argc, char **argv, struct error *error);

#endif
