#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

uint8_t *buffer_reserve(struct buffer *buffer, size_t size)
{
    size_t consumed = buffer->block ? (size_t)(buffer->data - buffer->block) : 0;
    if (buffer->block && size <= buffer->capacity - consumed - buffer->size)
        return buffer->data + buffer->size;

    if (consumed)
        memmove(buffer->block, buffer->data, buffer->size);
    size_t needed = buffer->size + size;
    /* Half as much again keeps both growing and sliding amortised. */
    if (!buffer->block || needed + needed / 2 > buffer->capacity) {
        buffer->capacity = needed + needed / 2 + 64;
        buffer->block = xrealloc(buffer->block, buffer->capacity, 1);
    }
    buffer->data = buffer->block;
    return buffer->data + buffer->size;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    memcpy(buffer_reserve(buffer, size), bytes, size);
    buffer->size += size;
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_consume(struct buffer *buffer, size_t size)
{
    if (size >= buffer->size) {
        buffer_clear(buffer);
        return;
    }
    buffer->data += size;
    buffer->size -= size;
}

void buffer_clear(struct buffer *buffer)
{
    buffer->data = buffer->block;
    buffer->size = 0;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->block);
    *buffer = (struct buffer){0};
}

char *buffer_text(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = 0;
    return (char *)buffer->data;
}

char *buffer_take_text(struct buffer *buffer)
{
    char *text = xstrndup(buffer->data, buffer->size);
    buffer_free(buffer);
    return text;
}

ssize_t buffer_read(struct buffer *buffer, int fd, size_t limit)
{
    ssize_t count = read(fd, buffer_reserve(buffer, limit), limit);
    if (count > 0)
        buffer->size += (size_t)count;
    return count;
}

ssize_t buffer_write(struct buffer *buffer, int fd, size_t limit)
{
    ssize_t count = write(fd, buffer->data, buffer->size < limit ? buffer->size : limit);
    if (count > 0)
        buffer_consume(buffer, (size_t)count);
    return count;
}
