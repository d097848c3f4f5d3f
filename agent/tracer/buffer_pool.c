#include "agent/tracer/buffer_pool.h"

#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum {
    RESTING_BUFFERS = 4
};

struct pooled_buffer {
    struct pooled_buffer *newer;
    _Alignas(16) uint8_t bytes[POOL_BUFFER_BYTES];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pooled_buffer *oldest;
static struct pooled_buffer *newest;
static size_t idle_count;

uint8_t *buffer_pool_take(void)
{
    pthread_mutex_lock(&lock);
    struct pooled_buffer *buffer = idle_count > RESTING_BUFFERS ? oldest : NULL;
    if (buffer) {
        oldest = buffer->newer;
        idle_count--;
    }
    pthread_mutex_unlock(&lock);

    buffer = buffer ? memset(buffer, 0, sizeof *buffer) : calloc(1, sizeof *buffer);
    return buffer ? buffer->bytes : NULL;
}

void buffer_pool_return(uint8_t *bytes)
{
    if (!bytes)
        return;
    struct pooled_buffer *buffer = (void *)(bytes - offsetof(struct pooled_buffer, bytes));
    pthread_mutex_lock(&lock);
    *(idle_count++ > 0 ? &newest->newer : &oldest) = buffer;
    newest = buffer;
    pthread_mutex_unlock(&lock);
}
