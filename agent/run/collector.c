#include "agent/run/collector.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"

static struct process *add_process(struct collector *collector, pid_t pid)
{
    struct process *process = ARRAY_PUSH(collector->processes, collector->process_count);
    process->id = ++collector->last_id;
    process->pid = pid;
    process->recorder = collector->recorder;
    process->evidence = &collector->evidence;
    return process;
}

static void remove_process(struct collector *collector, struct process *process)
{
    process_finish(process);
    *process = collector->processes[--collector->process_count];
}

void collector_add_app(struct collector *collector, pid_t pid, const char *name)
{
    struct process *process = add_process(collector, pid);
    snprintf(process->name, sizeof process->name, "%s", name);
    process_note(process, 0);
}

static struct process *find_process(const struct collector *collector, pid_t pid)
{
    for (size_t i = 0; i < collector->process_count; i++)
        if (collector->processes[i].pid == pid)
            return &collector->processes[i];
    return NULL;
}

static void welcome(struct collector *collector, const struct arrival *arrival)
{
    struct process *process = find_process(collector, arrival->pid);
    /* A second ring from one pid means exec, after which CUDA's ids start again. */
    bool follows_exec = process && process->reader;
    if (follows_exec)
        remove_process(collector, process);
    if (follows_exec || !process)
        process = add_process(collector, arrival->pid);
    process->follows_exec = follows_exec;
    process->reader = arrival->reader;
    memcpy(process->name, arrival->handover.program, sizeof process->name);
    process_note(process, 0);
}

void collector_accept(struct collector *collector)
{
    struct arrival arrival;
    while (listener_accept(collector->listener, &arrival)) {
        if (arrival.reader)
            welcome(collector, &arrival);
        else
            evidence_add_untraceable(&collector->evidence, arrival.handover.program, arrival.pid,
                                     arrival.handover.error);
    }
}

size_t collector_drain(struct collector *collector)
{
    size_t count = 0;
    for (size_t i = 0; i < collector->process_count; i++)
        count += process_drain(&collector->processes[i]);
    return count;
}

void collector_review(struct collector *collector)
{
    for (size_t i = collector->process_count; i > 0; i--) {
        struct process *process = &collector->processes[i - 1];
        process->has_ended = !process_is_alive(process);
    }
    /* A ring sent just before the end is still waiting, and must find its process. */
    collector_accept(collector);
    for (size_t i = collector->process_count; i > 0; i--) {
        struct process *process = &collector->processes[i - 1];
        if (process->has_ended)
            remove_process(collector, process);
        else
            process_update_status(process);
    }
}

void collector_signal_others(const struct collector *collector, pid_t group, int number)
{
    for (size_t i = 0; i < collector->process_count; i++) {
        pid_t pid = collector->processes[i].pid;
        /* The pid is 0 for a process in a namespace that we cannot see. */
        if (pid > 0 && getpgid(pid) != group)
            kill(pid, number);
    }
}

void collector_finish(struct collector *collector, bool were_killed)
{
    collector_review(collector);
    if (collector->process_count > 0 && !were_killed)
        evidence_add_survivor(&collector->evidence, collector->processes->name,
                              collector->processes->pid);
    while (collector->process_count > 0)
        remove_process(collector, collector->processes);
    free(collector->processes);
    collector->processes = NULL;
}
