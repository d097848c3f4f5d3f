/* A failure as the user will read it: what went wrong, and what to do about it. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

struct error {
    char cause[1024];
    char fix[1024]; /* empty when there is nothing to suggest */
};

/* Each evaluates to -1, so that a function can `return fail(...)`. */
#define fail(error, ...) (error_set_cause((error), __VA_ARGS__), -1)
/* Adds errno's text to the cause, and the fix for a full disk. */
#define fail_errno(error, ...) (error_set_errno((error), __VA_ARGS__), -1)
/* Follows fail() or fail_errno(), which clear the fix. */
#define suggest(error, ...) (error_set_fix((error), __VA_ARGS__), -1)

/* The arguments may point into the error itself. errno is preserved. */
void error_set_cause(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void error_set_errno(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void error_set_fix(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Puts text before the cause, and keeps the fix. */
void error_prefix(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
