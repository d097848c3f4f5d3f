/*
 * Loaded through CUDA_INJECTION64_PATH, saves the raw records of the CUPTI at $RECORD_CUPTI into
 * $RECORD_FILE. It uses NVIDIA's headers and none of the tracer's code.
 */
#include <cupti.h>
#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/replay/recording.h"

#define CALL(function) ((__typeof__(&(function)))dlsym(library, #function))
#define TIMES(type) .time_at = {offsetof(type, start), offsetof(type, end)}

enum {
    BUFFER_BYTES = 65536
};

static void *library;
static FILE *out;

static struct recording_entry describe(CUpti_Activity *record, const char **text)
{
    const CUpti_ActivityAPI *call = (void *)record;
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        *text = ((CUpti_ActivityKernel4 *)record)->name;
        return (struct recording_entry){TIMES(CUpti_ActivityKernel4),
                                        .text_at = offsetof(CUpti_ActivityKernel4, name)};
    case CUPTI_ACTIVITY_KIND_DEVICE:
        *text = ((CUpti_ActivityDevice2 *)record)->name;
        /* A fixture should not identify the card that made it. */
        memset(&((CUpti_ActivityDevice2 *)record)->uuid, 1, sizeof(CUuuid));
        return (struct recording_entry){.text_at = offsetof(CUpti_ActivityDevice2, name)};
    case CUPTI_ACTIVITY_KIND_DRIVER:
    case CUPTI_ACTIVITY_KIND_RUNTIME:
        CALL(cuptiGetCallbackName)
        (record->kind == CUPTI_ACTIVITY_KIND_DRIVER ? CUPTI_CB_DOMAIN_DRIVER_API
                                                    : CUPTI_CB_DOMAIN_RUNTIME_API,
         call->cbid, text);
        return (struct recording_entry){TIMES(CUpti_ActivityAPI),
                                        .thread_at = offsetof(CUpti_ActivityAPI, threadId)};
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return (struct recording_entry){TIMES(CUpti_ActivityMemcpy)};
    case CUPTI_ACTIVITY_KIND_MEMSET:
        return (struct recording_entry){TIMES(CUpti_ActivityMemset)};
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION:
        return (struct recording_entry){TIMES(CUpti_ActivitySynchronization)};
    case CUPTI_ACTIVITY_KIND_MEMORY:
        return (struct recording_entry){TIMES(CUpti_ActivityMemory)};
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        return (struct recording_entry){.time_at = {offsetof(CUpti_ActivityMemory2, timestamp)}};
    default:
        return (struct recording_entry){0};
    }
}

static void save(CUpti_Activity *record, size_t size)
{
    static const char padding[8];
    const char *text = NULL;
    struct recording_entry entry = describe(record, &text);
    entry.record_bytes = (uint32_t)size;
    entry.text_bytes = text ? (uint32_t)strlen(text) + 1 : 0;
    fwrite(&entry, sizeof entry, 1, out);
    fwrite(record, 1, size, out);
    fwrite(padding, 1, -size % 8, out);
    fwrite(text ? text : "", 1, entry.text_bytes, out);
    fwrite(padding, 1, -entry.text_bytes % 8, out);
}

static void lend(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = calloc(1, BUFFER_BYTES);
    *size = BUFFER_BYTES;
    *max_records = 0;
}

static void receive(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
    (void)context, (void)stream, (void)size;
    flockfile(out);
    CUpti_Activity *next = NULL;
    for (CUptiResult result = CALL(cuptiActivityGetNextRecord)(buffer, used, &next);
         result == CUPTI_SUCCESS;) {
        CUpti_Activity *record = next;
        result = CALL(cuptiActivityGetNextRecord)(buffer, used, &next);
        save(record, (size_t)((result ? buffer + used : (uint8_t *)next) - (uint8_t *)record));
    }
    funlockfile(out);
    free(buffer);
}

static void finish(void)
{
    CALL(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    fflush(out);
}

__attribute__((visibility("default"))) int InitializeInjection(void);

int InitializeInjection(void)
{
    static const CUpti_ActivityKind kinds[] = {
        CUPTI_ACTIVITY_KIND_DEVICE,          CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        CUPTI_ACTIVITY_KIND_MEMCPY,          CUPTI_ACTIVITY_KIND_MEMSET,
        CUPTI_ACTIVITY_KIND_DRIVER,          CUPTI_ACTIVITY_KIND_RUNTIME,
        CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, CUPTI_ACTIVITY_KIND_MEMORY,
        CUPTI_ACTIVITY_KIND_MEMORY2};
    const char *path = getenv("RECORD_FILE");
    library = dlopen(getenv("RECORD_CUPTI"), RTLD_NOW);
    out = path ? fopen(path, "wb") : NULL;
    if (!library || !out)
        abort();

    struct recording_header header = {.main_thread = (uint32_t)getpid()};
    CALL(cuptiGetVersion)(&header.cupti_version);
    fwrite(&header, sizeof header, 1, out);
    CALL(cuptiSetThreadIdType)(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
    CALL(cuptiActivityRegisterCallbacks)(lend, receive);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (CALL(cuptiActivityEnable)(kinds[i]) != CUPTI_SUCCESS)
            abort();
    return atexit(finish) == 0;
}
