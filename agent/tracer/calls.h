/* What each CUDA call is named and what it does, worked out from the names that CUPTI knows. */
#ifndef AGENT_TRACER_CALLS_H
#define AGENT_TRACER_CALLS_H

#include "agent/tracer/cupti_abi.h"
#include "base/bytes.h"
#include "proto/capture.pb-c.h"

enum {
    CALL_ID_LIMIT = 2048
};

struct call_info {
    struct bytes name;
    Gpr__CallRole role;
    Gpr__SyncType sync_type;
};

/* "cudaMemcpyAsync_ptsz_v7000" gives "cudaMemcpyAsync", a copy. The name is borrowed. */
struct call_info describe_call(const char *cupti_name);

/* Call once, before call_lookup. */
void calls_load(void);
/* `domain` is DOMAIN_DRIVER or DOMAIN_RUNTIME. An unknown call has no name and no role. */
const struct call_info *call_lookup(enum callback_domain domain, uint32_t id);

#endif
