/*
 * A test CUPTI that replays $REPLAY_FILE, a recording from a real GPU, as if it were happening now.
 * Like the real one it gives only what was enabled, and leaves GPU work without times until its
 * context has been waited for. It hands everything over at the forced flush.
 *
 * $REPLAY_FAULT: "subscribed", "privilege", "copies", "no-kernels", "hang", "dropped", "uncounted",
 * "late-write" or "slow-start".
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/tracer/cupti_abi.h"
#include "base/clock.h"
#include "tests/replay/recording.h"

#pragma GCC visibility push(default)
#define DECLARE(name, parameters) unsigned name parameters;
CUPTI_FUNCTIONS(DECLARE)
CUPTI_PER_CALL_FUNCTIONS(DECLARE)
void replay_play(void);
void replay_finish_gpu_work(void);
#pragma GCC visibility pop

enum {
    MAX_KINDS = 64,
    MAX_CALL_IDS = 2048,
    DRIVER_LAUNCH_ID = 307,
};

static _Alignas(8) uint8_t file[1 << 20];
static size_t file_size;
static size_t record_bytes[MAX_KINDS];
static const char *call_names[2][MAX_CALL_IDS];
static bool is_kind_enabled[MAX_KINDS];
static bool is_call_enabled[2][MAX_CALL_IDS];
static bool is_callback_enabled[2][MAX_CALL_IDS];
static uint64_t first_ns = UINT64_MAX;
static uint64_t last_ns;
static uint64_t shift_ns;
static _Atomic bool has_context;
static _Atomic bool has_flushed;
static bool has_gpu_finished;
static cupti_callback *callback;
static buffer_lender *lend;
static buffer_receiver *receive;

#define HEADER ((const struct recording_header *)file)
#define FOR_EACH_ENTRY(entry)                                              \
    for (const struct recording_entry *entry = (const void *)(HEADER + 1); \
         (const uint8_t *)(entry) < file + file_size; (entry) = entry_after(entry))

static bool has_fault(const char *name)
{
    const char *fault = getenv("REPLAY_FAULT");
    return fault && strcmp(fault, name) == 0;
}

static size_t padded(size_t size)
{
    return (size + 7) / 8 * 8;
}

static const struct activity_call *record_of(const struct recording_entry *entry)
{
    return (const void *)(entry + 1);
}

static const char *text_of(const struct recording_entry *entry)
{
    return (const char *)(entry + 1) + padded(entry->record_bytes);
}

static const struct recording_entry *entry_after(const struct recording_entry *entry)
{
    return (const void *)(text_of(entry) + padded(entry->text_bytes));
}

static bool is_call(uint32_t kind)
{
    return kind == ACTIVITY_DRIVER_CALL || kind == ACTIVITY_RUNTIME_CALL;
}

static void index_entry(const struct recording_entry *entry)
{
    const struct activity_call *record = record_of(entry);
    record_bytes[record->kind] = entry->record_bytes;
    if (is_call(record->kind) && entry->text_bytes)
        call_names[record->kind - ACTIVITY_DRIVER_CALL][record->id] = text_of(entry);
    for (size_t i = 0; i < 2 && entry->time_at[i]; i++) {
        uint64_t time = 0;
        memcpy(&time, (const uint8_t *)record + entry->time_at[i], sizeof time);
        first_ns = time && time < first_ns ? time : first_ns;
        last_ns = time > last_ns ? time : last_ns;
    }
}

__attribute__((constructor)) static void load(void)
{
    const char *path = getenv("REPLAY_FILE");
    FILE *recording = path ? fopen(path, "rb") : NULL;
    if (!recording)
        abort();
    file_size = fread(file, 1, sizeof file, recording);
    fclose(recording);
    FOR_EACH_ENTRY (entry)
        index_entry(entry);
}

static void call_back(unsigned domain, uint32_t id, const struct activity_call *call, uint32_t site)
{
    struct callback_data data = {
        .site = site, .result = &call->result, .correlation = call->correlation};
    if (is_callback_enabled[domain - DOMAIN_DRIVER][id])
        callback(NULL, domain, id, &data);
}

/* As on a real GPU, a runtime call has a driver call inside it. */
static void *play_callbacks(void *is_main_thread)
{
    FOR_EACH_ENTRY (entry) {
        const struct activity_call *call = record_of(entry);
        if (!is_call(call->kind) ||
            (call->thread == HEADER->main_thread) != *(bool *)is_main_thread)
            continue;
        unsigned domain = call->kind == ACTIVITY_DRIVER_CALL ? DOMAIN_DRIVER : DOMAIN_RUNTIME;
        call_back(domain, call->id, call, CALL_ENTERED);
        if (domain == DOMAIN_RUNTIME && is_callback_enabled[1][call->id]) {
            call_back(DOMAIN_DRIVER, DRIVER_LAUNCH_ID, call, CALL_ENTERED);
            call_back(DOMAIN_DRIVER, DRIVER_LAUNCH_ID, call, !CALL_ENTERED);
        }
        call_back(domain, call->id, call, !CALL_ENTERED);
    }
    return NULL;
}

void replay_play(void)
{
    if (!callback || !lend)
        return;
    if (has_fault("slow-start"))
        usleep(200000);
    has_context = true;
    struct resource_data context = {&context};
    callback(NULL, DOMAIN_RESOURCE, CALLBACK_CONTEXT_CREATED, &context);
    while (has_fault("slow-start") && !has_flushed)
        usleep(1000);
    play_callbacks(&(bool){true});
    pthread_t other;
    bool is_main_thread = false;
    if (pthread_create(&other, NULL, play_callbacks, &is_main_thread) == 0)
        pthread_join(other, NULL);
    shift_ns = clock_ns(CLOCK_REALTIME) + NS_PER_MS - first_ns;
    usleep((useconds_t)((last_ns - first_ns + 2 * NS_PER_MS) / 1000));
}

void replay_finish_gpu_work(void)
{
    has_gpu_finished = !has_fault("hang");
}

static bool is_wanted(const struct activity_call *record)
{
    if (record->kind == ACTIVITY_KERNEL && has_fault("no-kernels"))
        return false;
    return is_kind_enabled[record->kind] ||
           (is_call(record->kind) &&
            is_call_enabled[record->kind - ACTIVITY_DRIVER_CALL][record->id]);
}

static void bring_to_the_present(const struct recording_entry *entry, uint8_t *record)
{
    uint32_t kind = record_of(entry)->kind;
    bool is_gpu_work = kind == ACTIVITY_KERNEL || kind == ACTIVITY_COPY || kind == ACTIVITY_MEMSET;
    for (size_t i = 0; i < 2 && entry->time_at[i]; i++) {
        uint64_t *time = (void *)(record + entry->time_at[i]);
        *time = !*time || (is_gpu_work && !has_gpu_finished) ? 0 : *time + shift_ns;
    }
    if (entry->text_at)
        *(const char **)(void *)(record + entry->text_at) = text_of(entry);
    uint32_t *thread = (void *)(record + entry->thread_at);
    if (entry->thread_at && *thread == HEADER->main_thread)
        *thread = (uint32_t)getpid();
}

/* Ruins the heap if the buffer has been freed, and shows it if the buffer is lent again at once. */
static void write_late(uint8_t *returned, size_t size)
{
    memset(returned, 0xff, size);
    for (int i = 0; i < 20; i++) {
        uint8_t *next = NULL;
        lend(&next, &size, &(size_t){0});
        if (next == returned || next[0] || next[size - 1])
            abort();
        receive(NULL, 0, next, size, 0);
        returned = memset(next, 0xff, size);
    }
}

unsigned cuptiActivityFlushAll(uint32_t flags)
{
    if (flags != FLUSH_FORCED) {
        if (!has_context)
            abort();
        has_flushed = true;
        return 0;
    }
    uint8_t *buffer = NULL;
    size_t size = 0;
    size_t used = 0;
    size_t calls = 0;
    FOR_EACH_ENTRY (entry) {
        if (!is_wanted(record_of(entry)))
            continue;
        if (!buffer || entry->record_bytes > size - used) {
            if (buffer)
                receive(NULL, 0, buffer, size, used);
            lend(&buffer, &size, &(size_t){0});
            used = 0;
        }
        bring_to_the_present(entry, memcpy(buffer + used, record_of(entry), entry->record_bytes));
        used += entry->record_bytes;
        calls += is_call(record_of(entry)->kind);
    }
    receive(NULL, 0, buffer, size, used);
    if (buffer && has_fault("late-write"))
        write_late(buffer, size);
    fprintf(stderr, "replay: CUPTI was asked for records of %zu calls\n", calls);
    return 0;
}

unsigned cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + record_bytes[*(uint32_t *)*record] : buffer;
    if (next >= buffer + used)
        return RESULT_NO_MORE;
    *record = (CUpti_Activity *)next;
    return 0;
}

unsigned cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped)
{
    static bool has_reported;
    (void)context, (void)stream;
    *dropped = has_fault("dropped") && !has_reported ? 42 : 0;
    has_reported = true;
    return has_fault("uncounted");
}

unsigned cuptiActivityEnable(unsigned kind)
{
    if (kind == ACTIVITY_COPY && has_fault("copies"))
        return 27;
    is_kind_enabled[kind] = true;
    return kind == ACTIVITY_MEMORY_OPERATION && !record_bytes[kind] ? 21 : 0;
}

#ifdef HAS_PER_CALL_SWITCH
unsigned cuptiActivityEnableDriverApi(uint32_t id, uint8_t enable)
{
    is_call_enabled[0][id] = enable;
    return 0;
}

unsigned cuptiActivityEnableRuntimeApi(uint32_t id, uint8_t enable)
{
    is_call_enabled[1][id] = enable;
    return 0;
}
#endif

unsigned cuptiActivityRegisterCallbacks(buffer_lender *lender, buffer_receiver *receiver)
{
    if (has_fault("privilege"))
        return RESULT_NO_PRIVILEGE;
    lend = lender;
    receive = receiver;
    return 0;
}

unsigned cuptiSubscribe(CUpti_SubscriberHandle *subscriber, cupti_callback *given, void *user_data)
{
    (void)subscriber, (void)user_data;
    /* Lets the test driver find replay_play. */
    Dl_info self;
    if (!dladdr(file, &self) || !dlopen(self.dli_fname, RTLD_NOW | RTLD_GLOBAL))
        abort();
    callback = given;
    return has_fault("subscribed") ? RESULT_ALREADY_SUBSCRIBED : 0;
}

unsigned cuptiGetCallbackName(unsigned domain, uint32_t id, const char **name)
{
    *name = id < MAX_CALL_IDS ? call_names[domain - DOMAIN_DRIVER][id] : NULL;
    return *name == NULL;
}

unsigned cuptiGetResultString(CUptiResult result, const char **name)
{
    *name = result == RESULT_NO_PRIVILEGE ? "CUPTI_ERROR_INSUFFICIENT_PRIVILEGES" : NULL;
    return *name == NULL;
}

unsigned cuptiGetTimestamp(uint64_t *time)
{
    *time = clock_ns(CLOCK_REALTIME);
    return 0;
}

unsigned cuptiGetVersion(uint32_t *version)
{
    *version = HEADER->cupti_version;
    return 0;
}

unsigned cuptiSetThreadIdType(unsigned type)
{
    return type != THREAD_IDS_FROM_KERNEL;
}

unsigned cuptiActivitySetAttribute(unsigned attribute, size_t *size, void *value)
{
    return attribute != ATTRIBUTE_BUFFERS_ARE_ZEROED || *size != 1 || !value;
}

unsigned cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber, unsigned domain,
                             uint32_t id)
{
    (void)subscriber;
    if (domain == DOMAIN_DRIVER || domain == DOMAIN_RUNTIME)
        is_callback_enabled[domain - DOMAIN_DRIVER][id] = enable;
    return domain > DOMAIN_RESOURCE;
}
