#include "agent/tracer/activity.h"

#include "agent/tracer/calls.h"
#include "base/clock.h"

static struct event_head head_of(const struct translation *t, uint64_t start, uint64_t end)
{
    return (struct event_head){.start_ns = start - t->clock_offset_ns,
                               .duration_ns = end > start ? end - start : 0};
}

/* CUPTI leaves zeros for work that had not finished when it was forced to hand it over. */
static struct gpu_work timed_work(const struct translation *t, uint64_t start, uint64_t end)
{
    if (start == 0 || end < start)
        return (struct gpu_work){.head.start_ns = monotonic_ns(), .unfinished = true};
    return (struct gpu_work){.head = head_of(t, start, end)};
}

static struct gpu_work transfer_work(const struct translation *t,
                                     const struct activity_transfer *transfer)
{
    struct gpu_work work = timed_work(t, transfer->start, transfer->end);
    work.device = transfer->device;
    work.context = transfer->context;
    work.stream = transfer->stream;
    return work;
}

static void write_kernel(const struct translation *t, const struct activity_kernel *kernel)
{
    struct kernel_event event = {
        .work = timed_work(t, kernel->start, kernel->end),
        .grid_x = kernel->grid_x,
        .grid_y = kernel->grid_y,
        .grid_z = kernel->grid_z,
        .block_x = kernel->block_x,
        .block_y = kernel->block_y,
        .block_z = kernel->block_z,
        .registers = kernel->registers,
        .static_shared_bytes = kernel->static_shared_bytes,
        .dynamic_shared_bytes = kernel->dynamic_shared_bytes,
    };
    event.work.correlation = kernel->correlation;
    event.work.device = kernel->device;
    event.work.context = kernel->context;
    event.work.stream = kernel->stream;
    event.work.graph = kernel->graph;
    event.work.graph_node = kernel->graph_node;
    ring_write(t->writer, EVENT_KERNEL, FIELDS_OF(event), bytes_of(kernel->name), NO_BYTES);
}

static void write_copy(const struct translation *t, const struct activity_copy *copy)
{
    bool is_peer = copy->kind == ACTIVITY_PEER_COPY;
    struct copy_event event = {
        .work = transfer_work(t, &copy->transfer),
        .bytes = copy->transfer.bytes,
        .direction = copy->direction,
        .source_memory = copy->source_memory,
        .target_memory = copy->target_memory,
        .is_async = copy->flags & COPY_IS_ASYNC,
        .source_device = is_peer ? copy->peer.source_device : copy->transfer.device,
        .target_device = is_peer ? copy->peer.target_device : copy->transfer.device,
    };
    event.work.correlation = is_peer ? copy->peer.correlation : copy->local.correlation;
    event.work.graph = is_peer ? copy->peer.graph : copy->local.graph;
    event.work.graph_node = is_peer ? copy->peer.graph_node : copy->local.graph_node;
    ring_write(t->writer, EVENT_COPY, FIELDS_OF(event), NO_BYTES, NO_BYTES);
}

static void write_memset(const struct translation *t, const struct activity_memset *fill)
{
    struct memset_event event = {.work = transfer_work(t, &fill->transfer),
                                 .bytes = fill->transfer.bytes,
                                 .value = fill->value,
                                 .memory = fill->memory};
    event.work.correlation = fill->correlation;
    event.work.graph = fill->graph;
    event.work.graph_node = fill->graph_node;
    ring_write(t->writer, EVENT_MEMSET, FIELDS_OF(event), NO_BYTES, NO_BYTES);
}

/*
 * CUPTI's own sync records add the stream, but make it intercept every call, which costs as much
 * as tracing them all. And 13.0.0 omits those for the whole device. Otherwise the call serves.
 */
static bool sync_comes_from_cupti(const struct translation *t, uint64_t type)
{
    return t->level == GPR__TRACE_LEVEL__TRACE_ALL && type != GPR__SYNC_TYPE__SYNC_DEVICE;
}

static void write_call(const struct translation *t, const struct activity_call *call)
{
    const struct call_info *info =
        call_lookup(call->kind == ACTIVITY_DRIVER_CALL ? DOMAIN_DRIVER : DOMAIN_RUNTIME, call->id);
    /* Where CUPTI could not be asked for single calls, the choosing happens here. */
    bool wanted =
        info->role != GPR__CALL_ROLE__ROLE_OTHER || t->level == GPR__TRACE_LEVEL__TRACE_ALL;
    if (!wanted || call->start == 0 || call->thread == t->ignored_thread)
        return;

    struct call_event event = {.head = head_of(t, call->start, call->end),
                               .correlation = call->correlation,
                               .thread = call->thread,
                               .role = info->role,
                               .result = call->result};
    ring_write(t->writer, EVENT_CALL, FIELDS_OF(event), info->name, NO_BYTES);
    if (info->sync_type && !sync_comes_from_cupti(t, info->sync_type)) {
        struct sync_event sync = {event.head, event.correlation, info->sync_type, 0};
        ring_write(t->writer, EVENT_SYNC, FIELDS_OF(sync), NO_BYTES, NO_BYTES);
    }
}

static void write_sync(const struct translation *t, const struct activity_sync *sync)
{
    struct sync_event event = {head_of(t, sync->start, sync->end), sync->correlation, sync->type,
                               sync->stream == UINT32_MAX ? 0 : sync->stream};
    if (sync->start && sync_comes_from_cupti(t, sync->type))
        ring_write(t->writer, EVENT_SYNC, FIELDS_OF(event), NO_BYTES, NO_BYTES);
}

static void write_allocation(const struct translation *t, struct allocation_event event,
                             uint64_t time)
{
    event.head = head_of(t, time, time);
    if (time)
        ring_write(t->writer, EVENT_ALLOCATION, FIELDS_OF(event), NO_BYTES, NO_BYTES);
}

static void write_memory_operation(const struct translation *t,
                                   const struct activity_memory_operation *operation)
{
    struct allocation_event event = {.correlation = operation->correlation,
                                     .device = operation->device,
                                     .is_release = operation->operation == OPERATION_RELEASE,
                                     .memory = operation->memory,
                                     .address = operation->address,
                                     .bytes = operation->bytes};
    write_allocation(t, event, operation->time);
}

static void write_memory_lifetime(const struct translation *t,
                                  const struct activity_memory_lifetime *lifetime)
{
    struct allocation_event event = {.device = lifetime->device,
                                     .memory = lifetime->memory,
                                     .address = lifetime->address,
                                     .bytes = lifetime->bytes};
    write_allocation(t, event, lifetime->start);
    event.is_release = true;
    write_allocation(t, event, lifetime->end);
}

static void write_device(const struct translation *t, const struct activity_device *device)
{
    struct device_record record = {.memory_bytes = device->memory_bytes,
                                   .id = device->id,
                                   .multiprocessors = device->multiprocessors,
                                   .capability_major = device->capability_major,
                                   .capability_minor = device->capability_minor,
                                   .clock_khz = device->clock_khz};
    memcpy(record.uuid, device->uuid, sizeof record.uuid);
    ring_write(t->writer, RECORD_DEVICE, FIELDS_OF(record), bytes_of(device->name), NO_BYTES);
}

void translate_activity(const struct translation *translation, const void *record, size_t size)
{
    union activity activity;
    memset(&activity, 0, sizeof activity);
    memcpy(&activity, record, size < sizeof activity ? size : sizeof activity);
    switch (activity.kind) {
    case ACTIVITY_KERNEL:
        write_kernel(translation, &activity.kernel);
        break;
    case ACTIVITY_COPY:
    case ACTIVITY_PEER_COPY:
        write_copy(translation, &activity.copy);
        break;
    case ACTIVITY_MEMSET:
        write_memset(translation, &activity.memset);
        break;
    case ACTIVITY_DRIVER_CALL:
    case ACTIVITY_RUNTIME_CALL:
        write_call(translation, &activity.call);
        break;
    case ACTIVITY_SYNC:
        write_sync(translation, &activity.sync);
        break;
    case ACTIVITY_MEMORY_OPERATION:
        write_memory_operation(translation, &activity.operation);
        break;
    case ACTIVITY_MEMORY_LIFETIME:
        write_memory_lifetime(translation, &activity.lifetime);
        break;
    case ACTIVITY_DEVICE:
        write_device(translation, &activity.device);
        break;
    default:
        break;
    }
}
