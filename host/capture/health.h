/* How far a capture can be trusted. Ask once its events have been read, which finds the damage. */
#ifndef HOST_CAPTURE_HEALTH_H
#define HOST_CAPTURE_HEALTH_H

#include "host/capture/capture.h"

struct losses {
    uint64_t ring_full;
    uint64_t cupti_dropped;
    uint64_t damaged;
    uint64_t counted; /* their sum */
    bool has_uncounted;
};

struct source_health {
    const char *name;
    const char *state;  /* ok, partial, unavailable or off */
    const char *reason; /* may be empty, as may the fix */
    const char *fix;
    bool needs_attention;
};

/* Whether it has its end marker. */
bool capture_is_complete(const struct capture *capture);
struct losses capture_losses(const struct capture *capture);

size_t capture_source_count(const struct capture *capture);
/* What the agent said, lowered if the file has since been cut or damaged. */
struct source_health capture_source(const struct capture *capture, size_t position);

#endif
