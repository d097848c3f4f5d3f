#include "agent/tracer/calls.h"

#include "agent/tracer/libraries.h"

#define ROLE(name) GPR__CALL_ROLE__ROLE_##name, GPR__SYNC_TYPE__SYNC_UNKNOWN
#define WAIT(type) GPR__CALL_ROLE__ROLE_WAIT, GPR__SYNC_TYPE__SYNC_##type

/* By prefix, after "cuda" or "cu", so that later releases' variants are covered. First match. */
static const struct {
    const char *prefix;
    Gpr__CallRole role;
    Gpr__SyncType sync_type;
} rules[] = {
    {"LaunchHostFunc", ROLE(ENQUEUE)},
    {"Launch", ROLE(LAUNCH)},
    {"GraphLaunch", ROLE(LAUNCH)},
    {"Memcpy", ROLE(COPY)},
    {"Memset", ROLE(MEMSET)},
    {"Malloc", ROLE(MEMORY)},
    {"Free", ROLE(MEMORY)},
    {"HostAlloc", ROLE(MEMORY)},
    {"HostRegister", ROLE(MEMORY)},
    {"HostUnregister", ROLE(MEMORY)},
    {"MemAlloc", ROLE(MEMORY)},
    {"MemFree", ROLE(MEMORY)},
    {"MemHostAlloc", ROLE(MEMORY)},
    {"MemHostRegister", ROLE(MEMORY)},
    {"MemHostUnregister", ROLE(MEMORY)},
    {"MemCreate", ROLE(MEMORY)},
    {"MemRelease", ROLE(MEMORY)},
    {"MemMap", ROLE(MEMORY)},
    {"MemUnmap", ROLE(MEMORY)},
    {"ArrayCreate", ROLE(MEMORY)},
    {"Array3DCreate", ROLE(MEMORY)},
    {"ArrayDestroy", ROLE(MEMORY)},
    {"MipmappedArrayCreate", ROLE(MEMORY)},
    {"MipmappedArrayDestroy", ROLE(MEMORY)},
    {"DeviceSynchronize", WAIT(DEVICE)},
    {"ThreadSynchronize", WAIT(DEVICE)},
    {"CtxSynchronize", WAIT(DEVICE)},
    {"StreamSynchronize", WAIT(STREAM)},
    {"EventSynchronize", WAIT(EVENT)},
    {"StreamWaitEvent", WAIT(STREAM_WAITS_FOR_EVENT)},
    {"EGLStreamConsumerAcquireFrame", ROLE(WAIT)},
    {"EventRecord", ROLE(ENQUEUE)},
    {"GraphUpload", ROLE(ENQUEUE)},
    {"MemPrefetch", ROLE(ENQUEUE)},
    {"StreamAddCallback", ROLE(ENQUEUE)},
    {"StreamBatchMemOp", ROLE(ENQUEUE)},
    {"StreamWaitValue", ROLE(ENQUEUE)},
    {"StreamWriteValue", ROLE(ENQUEUE)},
    {"SignalExternalSemaphores", ROLE(ENQUEUE)},
    {"WaitExternalSemaphores", ROLE(ENQUEUE)},
};

static struct call_info known[2][CALL_ID_LIMIT];

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

struct call_info describe_call(const char *cupti_name)
{
    struct call_info info = {.name = {cupti_name, strlen(cupti_name)}};
    if (!starts_with(cupti_name, "cu"))
        return info;
    info.name.size = strcspn(cupti_name, "_");
    const char *verb = cupti_name + (starts_with(cupti_name, "cuda") ? 4 : 2);
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        if (starts_with(verb, rules[i].prefix)) {
            info.role = rules[i].role;
            info.sync_type = rules[i].sync_type;
            break;
        }
    }
    return info;
}

void calls_load(void)
{
    for (unsigned domain = DOMAIN_DRIVER; domain <= DOMAIN_RUNTIME; domain++) {
        for (uint32_t id = 1; id < CALL_ID_LIMIT; id++) {
            const char *name = NULL;
            if (nvidia.cuptiGetCallbackName(domain, id, &name) == 0 && name)
                known[domain - DOMAIN_DRIVER][id] = describe_call(name);
        }
    }
}

const struct call_info *call_lookup(enum callback_domain domain, uint32_t id)
{
    return &known[domain - DOMAIN_DRIVER][id < CALL_ID_LIMIT ? id : 0];
}
