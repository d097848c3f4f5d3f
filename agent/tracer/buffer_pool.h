/*
 * The buffers that CUPTI fills. Thread-safe.
 *
 * They never go back to the app's heap, and each rests before it is lent again, in case CUPTI
 * writes to one that it has returned. With buffers that were freed, CUPTI 11.8 and 12.2 now and
 * then left the heap corrupt just after cuInit.
 */
#ifndef AGENT_TRACER_BUFFER_POOL_H
#define AGENT_TRACER_BUFFER_POOL_H

#include <stdint.h>

enum {
    /* Small, because one unfinished record holds back its whole buffer. */
    POOL_BUFFER_BYTES = 64 << 10
};

/* Zeroed. NULL when memory has run out. */
uint8_t *buffer_pool_take(void);
/* Accepts NULL. */
void buffer_pool_return(uint8_t *bytes);

#endif
