/* A growing byte queue. A zeroed struct is an empty buffer. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct buffer {
    uint8_t *data; /* the first unconsumed byte; moves when the buffer grows */
    size_t size;
    uint8_t *block;
    size_t capacity;
};

/* Returns room for `size` bytes at the end. The caller adds what it wrote to buffer->size. */
uint8_t *buffer_reserve(struct buffer *buffer, size_t size) __attribute__((returns_nonnull));
void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_consume(struct buffer *buffer, size_t size);
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

/* The contents with a NUL after them, valid until the buffer next changes. */
char *buffer_text(struct buffer *buffer);
/* The same, for the caller to free. The buffer is left empty. */
char *buffer_take_text(struct buffer *buffer);

/* One read or write, with its result and errno. */
ssize_t buffer_read(struct buffer *buffer, int fd, size_t limit);
ssize_t buffer_write(struct buffer *buffer, int fd, size_t limit);

#endif
