/* A borrowed run of bytes, such as a name from the app: any content, no terminator. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <stddef.h>
#include <string.h>

struct bytes {
    const void *data;
    size_t size;
};

#define NO_BYTES ((struct bytes){"", 0})

/* Accepts NULL. */
static inline struct bytes bytes_of(const char *text)
{
    return text ? (struct bytes){text, strlen(text)} : NO_BYTES;
}

#endif
