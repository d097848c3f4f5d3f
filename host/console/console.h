/* gpremote's own words, on standard error. Whatever is formatted into them is escaped. */
#ifndef HOST_CONSOLE_CONSOLE_H
#define HOST_CONSOLE_CONSOLE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void complain(const struct error *error);

/* A terminal that can move its cursor. */
bool is_capable_terminal(FILE *stream);
bool wants_colour(FILE *stream);
unsigned console_width(FILE *stream);

#endif
