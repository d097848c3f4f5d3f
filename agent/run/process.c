#include "agent/run/process.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "proto/message.h"

enum {
    THREAD_SEEN = 1,
    NAMED_BY_NVTX = 2,
};

void process_note(const struct process *process, uint64_t end_ns)
{
    Gpr__Process note = GPR__PROCESS__INIT;
    note.id = process->id;
    note.pid = (uint32_t)process->pid;
    note.name = field_of_bytes(bytes_of(process->name));
    note.follows_exec = process->follows_exec;
    note.end_ns = end_ns;
    note.driver_version = process->snapshot.cuda.driver_version;
    note.cupti_version = process->snapshot.cuda.cupti_version;
    note.cupti_path = field_of_bytes(bytes_of(process->snapshot.cuda.cupti_path));
    recorder_add_notes(process->recorder, LISTED_NOTE(processes, &note));
}

static void note_thread(struct process *process, uint64_t tid, struct bytes name, bool is_from_nvtx)
{
    uint64_t known = map_get(&process->thread_names, tid, 0);
    uint64_t state =
        hash_bytes(name.data, name.size, 0) << 2 | THREAD_SEEN | (is_from_nvtx ? NAMED_BY_NVTX : 0);
    if (state == known || ((known & NAMED_BY_NVTX) && !is_from_nvtx))
        return;
    map_set(&process->thread_names, tid, 0, state);

    Gpr__Thread note = GPR__THREAD__INIT;
    note.process = process->id;
    note.tid = (uint32_t)tid;
    note.name = field_of_bytes(name);
    recorder_add_notes(process->recorder, LISTED_NOTE(threads, &note));
}

/* For a thread that made a call without ever entering the tracer. */
static void name_thread_if_new(struct process *process, uint64_t tid)
{
    if (tid == process->last_thread)
        return;
    process->last_thread = tid;
    if (map_get(&process->thread_names, tid, 0))
        return;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%" PRIu64 "/comm", process->pid, tid);
    char *name = read_first_line(path);
    note_thread(process, tid, bytes_of(name), false);
    free(name);
}

static void note_device(const struct process *process, const struct record *record)
{
    Gpr__Device note = GPR__DEVICE__INIT;
    note.process = process->id;
    note.id = record->device.id;
    note.name = field_of_bytes(record->name);
    note.uuid = field_of_bytes((struct bytes){record->device.uuid, sizeof record->device.uuid});
    note.memory_bytes = record->device.memory_bytes;
    note.multiprocessors = record->device.multiprocessors;
    note.capability_major = record->device.capability_major;
    note.capability_minor = record->device.capability_minor;
    note.clock_khz = record->device.clock_khz;
    recorder_add_notes(process->recorder, LISTED_NOTE(devices, &note));
}

static void handle_record(void *context, struct record *record)
{
    struct process *process = context;
    if (record->kind == RECORD_THREAD) {
        note_thread(process, record->thread.tid, record->name, record->thread.is_from_nvtx);
        return;
    }
    if (record->kind == RECORD_DEVICE) {
        note_device(process, record);
        return;
    }
    if (record->kind == EVENT_CALL) {
        const struct call_event *call = &record->event.call;
        name_thread_if_new(process, call->thread);
        process->evidence->launches += call->role == GPR__CALL_ROLE__ROLE_LAUNCH && !call->result;
    }
    process->evidence->events[record->kind]++;
    record->event.head.process = process->id;
    recorder_add_event(process->recorder, record);
}

size_t process_drain(struct process *process)
{
    return process->reader ? ring_drain(process->reader, handle_record, process) : 0;
}

void process_update_status(struct process *process)
{
    if (!process->reader)
        return;
    struct ring_snapshot before = process->snapshot;
    ring_snapshot(process->reader, &process->snapshot);
    evidence_add(process->evidence, &before, &process->snapshot, process->name, process->pid);
    if (before.cuda_phase != process->snapshot.cuda_phase)
        process_note(process, 0);
}

bool process_is_alive(const struct process *process)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/stat", process->pid);
    char *line = read_first_line(path);
    if (!line)
        return kill(process->pid, 0) == 0 || errno == EPERM;
    /* A zombie is gone, unless it is only a main thread that left its other threads running. */
    const char *field = strrchr(line, ')');
    bool is_zombie = field && strncmp(field, ") Z", 3) == 0;
    for (int number = 2; field && number < 20; number++)
        field = strchr(field + 1, ' ');
    bool is_alive = !is_zombie || (field && strtol(field, NULL, 10) > 1);
    free(line);
    return is_alive;
}

void process_finish(struct process *process)
{
    process_drain(process);
    process_update_status(process);
    evidence_add_ending(process->evidence, &process->snapshot, process->name, process->pid);
    process_note(process, monotonic_ns());
    ring_reader_close(process->reader);
    map_free(&process->thread_names);
}
