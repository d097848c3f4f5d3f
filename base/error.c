#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    TEXT_SIZE = sizeof(((struct error *)0)->cause)
};

static void format_into(char *field, const char *format, va_list arguments)
{
    int saved_errno = errno;
    char text[TEXT_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    memcpy(field, text, strlen(text) + 1);
    errno = saved_errno;
}

void error_set_cause(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_into(error->cause, format, arguments);
    va_end(arguments);
    error->fix[0] = 0;
}

void error_set_errno(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_into(error->cause, format, arguments);
    va_end(arguments);
    error_set_cause(error, "%s: %s", error->cause, strerror(errno));
    if (errno == ENOSPC || errno == EDQUOT)
        error_set_fix(error, "The disk is full. Free some space on it and try again.");
}

void error_set_fix(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_into(error->fix, format, arguments);
    va_end(arguments);
}

void error_prefix(struct error *error, const char *format, ...)
{
    struct error inner = *error;
    va_list arguments;
    va_start(arguments, format);
    format_into(error->cause, format, arguments);
    va_end(arguments);
    error_set_cause(error, "%s%s", error->cause, inner.cause);
    error_set_fix(error, "%s", inner.fix);
}
