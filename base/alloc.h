/* Allocation for the host and the agent, which abort when memory runs out. Not for the tracer. */
#ifndef BASE_ALLOC_H
#define BASE_ALLOC_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Gives a growing array one more zeroed element and evaluates to its address. */
#define ARRAY_PUSH(array, count) \
    ((array) = array_grow((array), (count), sizeof(__typeof__(*(array)))), &(array)[(count)++])

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const void *text, size_t size) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* The array must have been sized by this function alone, which doubles it at powers of two. */
void *array_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* Frees each string and the list. */
void strings_free(char **strings, size_t count);

#endif
