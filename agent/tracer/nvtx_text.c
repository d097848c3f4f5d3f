#include "agent/tracer/nvtx_text.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

static struct nvtx_handle *_Atomic newest_domain;
/* Kept only so that the app's leak checker finds them reachable. */
static struct nvtx_handle *_Atomic newest_text;

/* Not wcstombs, whose result depends on the app's locale. */
struct bytes text_from_wide(const wchar_t *wide, struct wide_text *room)
{
    static const uint8_t lead_bits[] = {0x00, 0xc0, 0xe0, 0xf0};
    size_t size = 0;
    for (; wide && *wide && size + 4 <= sizeof room->utf8; wide++) {
        uint32_t character = (uint32_t)*wide;
        if (character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff))
            character = 0xfffd;
        int trailing = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
        room->utf8[size++] = (char)(lead_bits[trailing] | character >> 6 * trailing);
        while (trailing-- > 0)
            room->utf8[size++] = (char)(0x80 | (character >> 6 * trailing & 0x3f));
    }
    return (struct bytes){room->utf8, size};
}

static struct nvtx_handle *new_handle(struct bytes text)
{
    int saved_errno = errno;
    struct nvtx_handle *handle = calloc(1, sizeof *handle + text.size);
    errno = saved_errno;
    if (handle)
        handle->text = (struct bytes){memcpy(handle + 1, text.data, text.size), text.size};
    return handle;
}

const struct nvtx_handle *register_text(struct bytes text)
{
    struct nvtx_handle *handle = new_handle(text);
    if (handle)
        handle->older = atomic_exchange(&newest_text, handle);
    return handle;
}

/* Lock-free, so that a fork cannot leave it locked. */
const struct nvtx_handle *find_or_create_domain(struct bytes name)
{
    if (name.size == 0)
        return NULL;
    struct nvtx_handle *created = new_handle(name);
    struct nvtx_handle *newest = atomic_load(&newest_domain);
    do {
        for (const struct nvtx_handle *known = newest; known; known = known->older) {
            if (known->text.size == name.size &&
                memcmp(known->text.data, name.data, name.size) == 0) {
                free(created);
                return known;
            }
        }
        if (!created)
            return NULL;
        created->older = newest;
        created->domain_number = newest ? newest->domain_number + 1 : 1;
    } while (!atomic_compare_exchange_weak(&newest_domain, &newest, created));
    return created;
}
