/* NVTX's strings: wide ones, registered ones, and the names of domains. All are thread-safe. */
#ifndef AGENT_TRACER_NVTX_TEXT_H
#define AGENT_TRACER_NVTX_TEXT_H

#include <stdint.h>
#include <wchar.h>

#include "base/bytes.h"

enum {
    WIDE_TEXT_MAX_BYTES = 2048 /* as UTF-8; it is converted on the app's stack */
};

struct wide_text {
    char utf8[WIDE_TEXT_MAX_BYTES];
};

/* Accepts NULL. The result points into `room`. */
struct bytes text_from_wide(const wchar_t *wide, struct wide_text *room);

/* The handle of a registered string or a domain. It lasts as long as the process. */
struct nvtx_handle {
    struct bytes text;
    uint32_t domain_number; /* from 1; the default domain, whose handle is NULL, is 0 */
    struct nvtx_handle *older;
};

/* Both return NULL when memory has run out. Domains with one name are one domain. */
const struct nvtx_handle *register_text(struct bytes text);
const struct nvtx_handle *find_or_create_domain(struct bytes name);

static inline struct bytes handle_text(const struct nvtx_handle *handle)
{
    return handle ? handle->text : NO_BYTES;
}

#endif
