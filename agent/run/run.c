#include "agent/run/run.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/board/identity.h"
#include "agent/run/app.h"
#include "agent/run/collector.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/files.h"
#include "proto/board_files.h"
#include "proto/message.h"
#include "proto/streams.h"

enum {
    DRAIN_PERIOD_MS = 10,
    REPORT_PERIOD_MS = 250,
    HANGUP_GRACE_MS = 5000,
    BUSY_RECORDS = 4096,          /* in one drain: go round again without sleeping */
    MAX_BACKLOG_BYTES = 16 << 20, /* beyond it the rings fill, and then drop and count */
};

enum poll_slot {
    POLL_WIRE_IN = STREAM_COUNT,
    POLL_WIRE_OUT,
    POLL_LISTENER,
    POLL_SIGNALS,
    POLL_SLOT_COUNT
};

struct run {
    struct wire *wire;
    struct app app;
    struct listener listener;
    struct collector collector;
    struct streams streams;
    int signal_fd;
    bool app_has_exited;
    bool has_killed;
    Gpr__Exit exit;
    bool stop_waiting;   /* for the processes that outlive the app */
    uint64_t kill_at_ns; /* set once the host is gone */
    uint64_t report_at_ns;
    struct evidence recorded_evidence;
};

static void note_run(const struct run *run, const Gpr__Start *start, uint64_t start_ns)
{
    Gpr__Run note = GPR__RUN__INIT;
    note.n_command = start->n_arguments;
    note.command = xcalloc(note.n_command, sizeof *note.command);
    for (size_t i = 0; i < note.n_command; i++)
        note.command[i] = field_of_bytes(bytes_of(start->arguments[i]));
    note.level = start->level;
    note.start_ns = start_ns;
    note.start_unix_ns = clock_ns(CLOCK_REALTIME) - (monotonic_ns() - start_ns);
    note.board = board_identity();
    note.agent_version = GPREMOTE_VERSION;
    recorder_add_notes(run->collector.recorder, NOTE(run, &note));
    free(note.command);
}

static void signal_app(struct run *run, int number)
{
    /* Like a terminal, reach the whole group; but the user signals mean something to one program.
     */
    if (number == SIGUSR1 || number == SIGUSR2) {
        if (!run->app_has_exited)
            kill(run->app.pid, number);
        return;
    }
    kill(-run->app.pid, number);
    run->has_killed |= number == SIGKILL;
    if (number == SIGKILL || run->kill_at_ns)
        collector_signal_others(&run->collector, run->app.pid, number);
    /* After a hangup there is still the SIGKILL to come. */
    if (number == SIGKILL || (run->app_has_exited && number != SIGWINCH && !run->kill_at_ns))
        run->stop_waiting = true;
}

/* With nobody to send to, the app is told as a closed terminal would tell it. */
static void hang_up(struct run *run)
{
    if (run->kill_at_ns)
        return;
    run->kill_at_ns = monotonic_ns() + HANGUP_GRACE_MS * NS_PER_MS;
    signal_app(run, SIGHUP);
    streams_close(&run->streams);
}

static void handle_messages(struct run *run)
{
    struct wire_item item;
    struct error ignored;
    while (!run->wire->is_broken && wire_take(run->wire, &item, &ignored) > 0) {
        const Gpr__Control *message = item.control;
        if (message && message->body_case == GPR__CONTROL__BODY_SIGNAL) {
            for (int i = STDOUT_FILENO; i <= STDERR_FILENO; i++)
                set_window_size(run->streams.stream[i].fd, message->signal->window);
            signal_app(run, (int)message->signal->number);
        } else if (!message || !streams_handle(&run->streams, message)) {
            run->wire->is_broken = true;
        }
    }
}

static void handle_own_signals(struct run *run)
{
    struct signalfd_siginfo received;
    while (read(run->signal_fd, &received, sizeof received) > 0)
        if (received.ssi_signo != SIGCHLD)
            signal_app(run, (int)received.ssi_signo);

    int status = 0;
    if (run->app_has_exited || waitpid(run->app.pid, &status, WNOHANG) <= 0)
        return;
    run->app_has_exited = true;
    run->exit.code = WIFEXITED(status) ? (uint32_t)WEXITSTATUS(status) : 0;
    run->exit.signal = WIFSIGNALED(status) ? (uint32_t)WTERMSIG(status) : 0;
    run->exit.time_ns = monotonic_ns();
    recorder_add_notes(run->collector.recorder, NOTE(exit, &run->exit));
}

static void wait_and_move(struct run *run, int timeout_ms)
{
    struct wire *wire = run->wire;
    struct pollfd polled[POLL_SLOT_COUNT] = {
        [POLL_WIRE_IN] = {wire->is_broken ? -1 : wire->in_fd, POLLIN, 0},
        [POLL_WIRE_OUT] = {wire->is_broken || !wire->out.size ? -1 : wire->out_fd, POLLOUT, 0},
        [POLL_LISTENER] = {run->listener.fd, POLLIN, 0},
        [POLL_SIGNALS] = {run->signal_fd, POLLIN, 0},
    };
    streams_prepare_poll(&run->streams, polled);
    if (poll(polled, POLL_SLOT_COUNT, timeout_ms) <= 0)
        return;

    struct error ignored;
    streams_move(&run->streams, polled);
    if (polled[POLL_WIRE_IN].revents && wire_read(wire, &ignored) == 0)
        handle_messages(run);
    if (polled[POLL_WIRE_OUT].revents)
        wire_write(wire, &ignored);
    if (polled[POLL_LISTENER].revents)
        collector_accept(&run->collector);
    if (polled[POLL_SIGNALS].revents)
        handle_own_signals(run);
}

/* A source goes into the capture whenever its state may have changed, in case the end never does.
 */
static void record_changed_sources(struct run *run)
{
    const struct evidence *now = &run->collector.evidence;
    if (evidence_changes_sources(&run->recorded_evidence, now))
        sources_record(now, false, run->collector.recorder);
    run->recorded_evidence = *now;
}

static void report_progress(struct run *run)
{
    collector_review(&run->collector);
    record_changed_sources(run);
    recorder_flush(run->collector.recorder);

    const struct evidence *evidence = &run->collector.evidence;
    Gpr__Progress progress = GPR__PROGRESS__INIT;
    for (size_t kind = 0; kind < EVENT_KIND_COUNT; kind++)
        progress.events += evidence->events[kind];
    progress.lost_events = evidence->dropped_ring_full + evidence->dropped_by_cupti;
    progress.app_has_exited = run->app_has_exited;
    progress.waits_for_children = run->app_has_exited && (run->collector.process_count > 0 ||
                                                          streams_await_data(&run->streams));
    wire_queue(run->wire, CONTROL(PROGRESS, progress, &progress));
}

/* As with ssh, the run lasts while anything holds its output open; and while anything is traced. */
static bool is_over(struct run *run)
{
    if (!run->app_has_exited)
        return false;
    bool has_output_open =
        run->streams.stream[STDOUT_FILENO].fd >= 0 || run->streams.stream[STDERR_FILENO].fd >= 0;
    if (run->stop_waiting)
        return !has_output_open || streams_await_data(&run->streams);
    if (has_output_open)
        return false;
    collector_review(&run->collector);
    return run->collector.process_count == 0;
}

static void supervise(struct run *run)
{
    size_t drained = 0;
    while (!is_over(run)) {
        wait_and_move(run, drained >= BUSY_RECORDS ? 0 : DRAIN_PERIOD_MS);
        uint64_t now_ns = monotonic_ns();
        if (run->wire->is_broken) {
            hang_up(run);
            buffer_clear(&run->wire->out);
            if (now_ns >= run->kill_at_ns)
                signal_app(run, SIGKILL);
        }

        bool has_room = run->wire->out.size < MAX_BACKLOG_BYTES;
        drained = has_room ? collector_drain(&run->collector) : 0;
        if (has_room && now_ns >= run->report_at_ns) {
            report_progress(run);
            run->report_at_ns = now_ns + REPORT_PERIOD_MS * NS_PER_MS;
        }
    }
}

static void announce(struct run *run, const Gpr__Start *start, uint64_t start_ns)
{
    Gpr__Started started = GPR__STARTED__INIT;
    started.program = run->app.path;
    wire_queue(run->wire, CONTROL(STARTED, started, &started));

    run->collector =
        (struct collector){.listener = &run->listener, .recorder = recorder_new(&run->wire->out)};
    note_run(run, start, start_ns);
    collector_add_app(&run->collector, run->app.pid, path_base(run->app.path));
    sources_record(&run->collector.evidence, false, run->collector.recorder);
}

static void conclude(struct run *run)
{
    collector_finish(&run->collector, run->has_killed);
    sources_record(&run->collector.evidence, true, run->collector.recorder);
    recorder_finish(run->collector.recorder);
    recorder_free(run->collector.recorder);
    Gpr__Finished finished = GPR__FINISHED__INIT;
    finished.exit = &run->exit;
    finished.left_processes = kill(-run->app.pid, 0) == 0;
    wire_queue(run->wire, CONTROL(FINISHED, finished, &finished));
}

void run_app(struct wire *wire, const Gpr__Start *start, const char *install_directory)
{
    sigset_t handled;
    sigset_t saved;
    sigemptyset(&handled);
    sigaddset(&handled, SIGCHLD);
    sigaddset(&handled, SIGHUP);
    sigaddset(&handled, SIGINT);
    sigaddset(&handled, SIGTERM);
    sigprocmask(SIG_BLOCK, &handled, &saved);
    struct run run = {.wire = wire,
                      .app.stream_fds = {-1, -1, -1},
                      .streams.wire = wire,
                      .exit = GPR__EXIT__INIT,
                      .signal_fd = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK)};

    struct error error;
    char *library_path = path_join(install_directory, TRACER_FILE_NAME);
    uint64_t start_ns = monotonic_ns();
    int result = listener_open(&run.listener, &error);
    if (result == 0 && run.signal_fd < 0)
        result = fail(&error, "the agent cannot watch for signals");
    if (result == 0)
        result = app_start(&run.app, start, (struct tracer_setup){library_path, run.listener.path},
                           &error);
    for (int i = 0; i < STREAM_COUNT; i++)
        run.streams.stream[i] =
            (struct stream){.fd = run.app.stream_fds[i], .is_source = i != STDIN_FILENO};

    if (result == 0) {
        announce(&run, start, start_ns);
        supervise(&run);
        conclude(&run);
    } else {
        wire_queue_failure(wire, &error, run.app.failure_code);
    }
    streams_close(&run.streams);
    listener_close(&run.listener);
    fd_close(&run.signal_fd);
    sigprocmask(SIG_SETMASK, &saved, NULL);
    free(run.app.path);
    free(library_path);
}
