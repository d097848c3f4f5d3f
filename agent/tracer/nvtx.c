/* NVTX, implemented straight onto the ring: cheaper than CUPTI's markers, and it needs no GPU. */
#include <errno.h>
#include <stdlib.h>

#include "agent/tracer/nvtx_abi.h"
#include "agent/tracer/nvtx_text.h"
#include "agent/tracer/session.h"
#include "agent/tracer/thread.h"
#include "base/clock.h"
#include "proto/capture.pb-c.h"

#define NARROW(text) \
    (&(struct nvtx_attributes){.message_type = NVTX_TEXT_NARROW, .message = (text)})
#define WIDE(text) (&(struct nvtx_attributes){.message_type = NVTX_TEXT_WIDE, .message = (text)})

static _Atomic uint64_t last_range_id;

/* Never the same twice on a thread: the host orders events by time alone. */
static uint64_t next_time_ns(struct traced_thread *thread)
{
    uint64_t now = monotonic_ns();
    thread->last_nvtx_ns = now > thread->last_nvtx_ns ? now : thread->last_nvtx_ns + 1;
    return thread->last_nvtx_ns;
}

static void set_payload(struct nvtx_begin_event *event, const struct nvtx_attributes *attributes)
{
    static const uint8_t stored_as[] = {
        [NVTX_VALUE_U64] = GPR__PAYLOAD_TYPE__PAYLOAD_UNSIGNED,
        [NVTX_VALUE_U32] = GPR__PAYLOAD_TYPE__PAYLOAD_UNSIGNED,
        [NVTX_VALUE_I64] = GPR__PAYLOAD_TYPE__PAYLOAD_SIGNED,
        [NVTX_VALUE_I32] = GPR__PAYLOAD_TYPE__PAYLOAD_SIGNED,
        [NVTX_VALUE_DOUBLE] = GPR__PAYLOAD_TYPE__PAYLOAD_DOUBLE,
        [NVTX_VALUE_FLOAT] = GPR__PAYLOAD_TYPE__PAYLOAD_DOUBLE,
    };
    int32_t type = attributes->payload_type;
    if (type < NVTX_VALUE_U64 || type > NVTX_VALUE_FLOAT)
        return;
    event->payload_type = stored_as[type];
    if (type == NVTX_VALUE_U32) {
        event->payload = attributes->payload.u32;
    } else if (type == NVTX_VALUE_I32) {
        event->payload = (uint64_t)(int64_t)attributes->payload.i32;
    } else if (type == NVTX_VALUE_FLOAT) {
        double widened = attributes->payload.f32;
        memcpy(&event->payload, &widened, sizeof widened);
    } else {
        event->payload = attributes->payload.u64;
    }
}

static struct bytes message_of(const struct nvtx_attributes *attributes, struct wide_text *room)
{
    switch (attributes->message_type) {
    case NVTX_TEXT_NARROW:
        return bytes_of(attributes->message);
    case NVTX_TEXT_WIDE:
        return text_from_wide(attributes->message, room);
    case NVTX_TEXT_REGISTERED:
        return handle_text(attributes->message);
    default:
        return NO_BYTES;
    }
}

static bool write_begin(struct traced_thread *thread, const struct nvtx_handle *domain,
                        const struct nvtx_attributes *attributes, Gpr__NvtxType type, uint64_t key)
{
    static const struct nvtx_attributes none;
    if (!attributes)
        attributes = &none;
    struct nvtx_begin_event event = {
        .thread = thread->tid, .type = type, .key = key, .category = attributes->category};
    if (attributes->color_type == NVTX_COLOR_IS_ARGB)
        event.color = NVTX_HAS_COLOR | attributes->color;
    set_payload(&event, attributes);
    struct wide_text room;
    struct bytes name = message_of(attributes, &room);
    event.head.start_ns = next_time_ns(thread);
    return ring_write(&thread->writer, EVENT_NVTX_BEGIN, FIELDS_OF(event), name,
                      handle_text(domain));
}

static void write_end(struct traced_thread *thread, const struct nvtx_handle *domain,
                      Gpr__NvtxType type, uint64_t key)
{
    struct nvtx_end_event event = {
        .head.start_ns = next_time_ns(thread), .thread = thread->tid, .type = type, .key = key};
    ring_write(&thread->writer, EVENT_NVTX_END, FIELDS_OF(event), NO_BYTES, handle_text(domain));
}

static struct range_stack *stack_of(struct traced_thread *thread, const struct nvtx_handle *domain)
{
    size_t number = domain ? domain->domain_number : 0;
    if (number >= thread->stack_count) {
        int saved_errno = errno;
        struct range_stack *stacks = realloc(thread->stacks, (number + 1) * sizeof *stacks);
        errno = saved_errno;
        if (!stacks)
            return NULL;
        while (thread->stack_count <= number)
            stacks[thread->stack_count++] = (struct range_stack){0};
        thread->stacks = stacks;
    }
    return &thread->stacks[number];
}

static void domain_mark(const struct nvtx_handle *domain, const struct nvtx_attributes *attributes)
{
    struct traced_thread *thread = current_thread();
    if (thread)
        write_begin(thread, domain, attributes, GPR__NVTX_TYPE__NVTX_MARK, 0);
}

static uint64_t domain_start(const struct nvtx_handle *domain,
                             const struct nvtx_attributes *attributes)
{
    struct traced_thread *thread = current_thread();
    if (!thread)
        return 0;
    uint64_t id = atomic_fetch_add_explicit(&last_range_id, 1, memory_order_relaxed) + 1;
    write_begin(thread, domain, attributes, GPR__NVTX_TYPE__NVTX_STARTED, id);
    return id;
}

static void domain_end(const struct nvtx_handle *domain, uint64_t id)
{
    struct traced_thread *thread = current_thread();
    if (thread)
        write_end(thread, domain, GPR__NVTX_TYPE__NVTX_STARTED, id);
}

static int domain_push(const struct nvtx_handle *domain, const struct nvtx_attributes *attributes)
{
    struct traced_thread *thread = current_thread();
    struct range_stack *stack = thread ? stack_of(thread, domain) : NULL;
    if (!stack)
        return NVTX_NOT_TRACKED;
    uint64_t bit = UINT64_C(1) << stack->depth % 64;
    stack->dropped_pushes &= ~bit;
    if (!write_begin(thread, domain, attributes, GPR__NVTX_TYPE__NVTX_PUSHED, stack->depth))
        stack->dropped_pushes |= bit;
    return (int)stack->depth++;
}

static int domain_pop(const struct nvtx_handle *domain)
{
    struct traced_thread *thread = current_thread();
    struct range_stack *stack = thread ? stack_of(thread, domain) : NULL;
    if (!stack)
        return NVTX_NOT_TRACKED;
    if (stack->depth == 0)
        return -1;
    stack->depth--;
    /* Without its push, this pop could be taken for the end of an earlier range. */
    if (stack->dropped_pushes >> stack->depth % 64 & 1)
        ring_count_drop(&thread->writer);
    else
        write_end(thread, domain, GPR__NVTX_TYPE__NVTX_PUSHED, stack->depth);
    return (int)stack->depth;
}

static void mark_ex(const struct nvtx_attributes *attributes)
{
    domain_mark(NULL, attributes);
}

static void mark_narrow(const char *text)
{
    domain_mark(NULL, NARROW(text));
}

static void mark_wide(const wchar_t *text)
{
    domain_mark(NULL, WIDE(text));
}

static uint64_t start_ex(const struct nvtx_attributes *attributes)
{
    return domain_start(NULL, attributes);
}

static uint64_t start_narrow(const char *text)
{
    return domain_start(NULL, NARROW(text));
}

static uint64_t start_wide(const wchar_t *text)
{
    return domain_start(NULL, WIDE(text));
}

static void end(uint64_t id)
{
    domain_end(NULL, id);
}

static int push_ex(const struct nvtx_attributes *attributes)
{
    return domain_push(NULL, attributes);
}

static int push_narrow(const char *text)
{
    return domain_push(NULL, NARROW(text));
}

static int push_wide(const wchar_t *text)
{
    return domain_push(NULL, WIDE(text));
}

static int pop(void)
{
    return domain_pop(NULL);
}

static void name_thread(uint32_t tid, struct bytes name)
{
    struct traced_thread *thread = current_thread();
    if (!thread)
        return;
    /* Many apps pass pthread_self() where the kernel's id belongs. */
    struct thread_record record = {.tid = tid == (uint32_t)pthread_self() ? thread->tid : tid,
                                   .is_from_nvtx = true};
    ring_write(&thread->writer, RECORD_THREAD, FIELDS_OF(record), name, NO_BYTES);
}

static void name_thread_narrow(uint32_t tid, const char *name)
{
    name_thread(tid, bytes_of(name));
}

static void name_thread_wide(uint32_t tid, const wchar_t *name)
{
    struct wide_text room;
    name_thread(tid, text_from_wide(name, &room));
}

static const struct nvtx_handle *register_narrow(const struct nvtx_handle *domain, const char *text)
{
    (void)domain;
    return register_text(bytes_of(text));
}

static const struct nvtx_handle *register_wide(const struct nvtx_handle *domain,
                                               const wchar_t *text)
{
    (void)domain;
    struct wide_text room;
    return register_text(text_from_wide(text, &room));
}

static const struct nvtx_handle *create_domain_narrow(const char *name)
{
    return find_or_create_domain(bytes_of(name));
}

static const struct nvtx_handle *create_domain_wide(const wchar_t *name)
{
    struct wide_text room;
    return find_or_create_domain(text_from_wide(name, &room));
}

static const nvtx_function core_functions[NVTX_CORE_SLOT_COUNT] = {
    [NVTX_SLOT_MARK_EX] = (nvtx_function)mark_ex,
    [NVTX_SLOT_MARK_A] = (nvtx_function)mark_narrow,
    [NVTX_SLOT_MARK_W] = (nvtx_function)mark_wide,
    [NVTX_SLOT_START_EX] = (nvtx_function)start_ex,
    [NVTX_SLOT_START_A] = (nvtx_function)start_narrow,
    [NVTX_SLOT_START_W] = (nvtx_function)start_wide,
    [NVTX_SLOT_END] = (nvtx_function)end,
    [NVTX_SLOT_PUSH_EX] = (nvtx_function)push_ex,
    [NVTX_SLOT_PUSH_A] = (nvtx_function)push_narrow,
    [NVTX_SLOT_PUSH_W] = (nvtx_function)push_wide,
    [NVTX_SLOT_POP] = (nvtx_function)pop,
    [NVTX_SLOT_NAME_THREAD_A] = (nvtx_function)name_thread_narrow,
    [NVTX_SLOT_NAME_THREAD_W] = (nvtx_function)name_thread_wide,
};

static const nvtx_function domain_functions[NVTX_DOMAIN_SLOT_COUNT] = {
    [NVTX_SLOT_DOMAIN_MARK] = (nvtx_function)domain_mark,
    [NVTX_SLOT_DOMAIN_START] = (nvtx_function)domain_start,
    [NVTX_SLOT_DOMAIN_END] = (nvtx_function)domain_end,
    [NVTX_SLOT_DOMAIN_PUSH] = (nvtx_function)domain_push,
    [NVTX_SLOT_DOMAIN_POP] = (nvtx_function)domain_pop,
    [NVTX_SLOT_REGISTER_A] = (nvtx_function)register_narrow,
    [NVTX_SLOT_REGISTER_W] = (nvtx_function)register_wide,
    [NVTX_SLOT_CREATE_DOMAIN_A] = (nvtx_function)create_domain_narrow,
    [NVTX_SLOT_CREATE_DOMAIN_W] = (nvtx_function)create_domain_wide,
};

static void fill_module(const struct nvtx_callbacks *callbacks, int module,
                        const nvtx_function *functions, unsigned count)
{
    nvtx_function **slots = NULL;
    unsigned slot_count = 0;
    if (!callbacks->get_module_table(module, &slots, &slot_count) || !slots)
        return;
    for (unsigned i = 0; i < count && i < slot_count; i++)
        if (functions[i] && slots[i])
            *slots[i] = functions[i];
}

TRACER_ENTRY_POINT int InitializeInjectionNvtx2(nvtx_export_table_getter *get_table);

/* Each copy of NVTX in the process calls this on its first use. */
int InitializeInjectionNvtx2(nvtx_export_table_getter *get_table)
{
    const struct nvtx_callbacks *callbacks = get_table(NVTX_TABLE_CALLBACKS);
    if (!callbacks || callbacks->struct_size < sizeof *callbacks)
        return 0;
    threads_init();
    fill_module(callbacks, NVTX_MODULE_CORE, core_functions, NVTX_CORE_SLOT_COUNT);
    fill_module(callbacks, NVTX_MODULE_DOMAINS, domain_functions, NVTX_DOMAIN_SLOT_COUNT);
    return 1;
}
