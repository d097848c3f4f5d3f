#include "host/run/session.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/files.h"
#include "host/console/console.h"
#include "host/run/live_line.h"
#include "proto/streams.h"

enum {
    /* Apps give the first two their own meanings. */
    INTERRUPTS_TO_KILL = 3,
    INTERRUPTS_TO_LEAVE = 4,
    POLL_PERIOD_MS = 250,
    STALL_PATIENCE_MS = 2000, /* for a reader of the output, once we have been told to stop */
};

enum poll_slot {
    POLL_WIRE = STREAM_COUNT,
    POLL_SIGNALS,
    POLL_SLOT_COUNT
};

struct session {
    struct agent_link *link;
    struct capture_writer *writer;
    struct run_outcome *outcome;
    struct streams streams;
    struct live_line live_line;
    bool announce_program;
    bool is_terminal[STREAM_COUNT];
    bool terminal_is_mid_line;
    bool has_mentioned_children;
    bool was_told_to_stop;
    uint64_t last_output_ns;
    int signal_fd;
    int interrupts;
    struct error save_error; /* an empty cause while the capture is being saved */
};

static Gpr__WindowSize window_size(void)
{
    struct winsize window = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) < 0)
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    Gpr__WindowSize size = GPR__WINDOW_SIZE__INIT;
    size.rows = window.ws_row;
    size.columns = window.ws_col;
    return size;
}

static bool is_same_file(int first, int second)
{
    struct stat a;
    struct stat b;
    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && file_is_same(&a, &b);
}

static void send_start(struct session *session, Gpr__Start *start)
{
    Gpr__WindowSize window = window_size();
    start->window = &window;
    start->output_is_terminal = session->is_terminal[STDOUT_FILENO];
    start->errors_are_terminal = session->is_terminal[STDERR_FILENO];
    start->errors_join_output = is_same_file(STDOUT_FILENO, STDERR_FILENO);
    wire_queue(&session->link->wire, CONTROL(START, start, start));
    start->window = NULL;
}

/* Puts the cursor at the start of an empty line, for a message of our own. */
static void clear_the_way(struct session *session)
{
    live_line_hide(&session->live_line);
    if (session->terminal_is_mid_line)
        fputc('\n', stderr);
    session->terminal_is_mid_line = false;
}

static int forward_signals(struct session *session, struct error *error)
{
    struct signalfd_siginfo received;
    while (read(session->signal_fd, &received, sizeof received) > 0) {
        Gpr__WindowSize window = window_size();
        Gpr__Signal signal = GPR__SIGNAL__INIT;
        signal.number = received.ssi_signo;
        signal.window = signal.number == SIGWINCH ? &window : NULL;
        session->was_told_to_stop |=
            signal.number != SIGWINCH && signal.number != SIGUSR1 && signal.number != SIGUSR2;
        session->interrupts += signal.number == SIGINT;
        if (signal.number == SIGINT && session->interrupts >= INTERRUPTS_TO_LEAVE)
            return fail(error, "interrupted before the run had ended");
        if (signal.number == SIGINT && session->interrupts == INTERRUPTS_TO_KILL)
            signal.number = SIGKILL;
        if (signal.number == SIGINT && session->interrupts == INTERRUPTS_TO_KILL - 1) {
            clear_the_way(session);
            say("press Ctrl-C once more to kill the app; the capture is kept");
        }
        wire_queue(&session->link->wire, CONTROL(SIGNAL, signal, &signal));
    }
    return 0;
}

static void note_save_failure(struct session *session)
{
    clear_the_way(session);
    say("warning: %s; the app runs on, unrecorded", session->save_error.cause);
}

static void on_started(struct session *session, const Gpr__Started *started)
{
    session->outcome->has_started = true;
    if (session->announce_program)
        say("found %s on %s; no program was pushed", started->program,
            session->link->shell.target_name);
    if (capture_writer_begin(session->writer, &session->save_error) < 0)
        note_save_failure(session);
}

static void drop_output_if_stalled(struct session *session)
{
    if (session->was_told_to_stop &&
        monotonic_ns() - session->last_output_ns > STALL_PATIENCE_MS * NS_PER_MS)
        streams_drop_waiting(&session->streams);
}

static void on_finished(struct session *session, const Gpr__Finished *finished)
{
    const Gpr__Exit *exit = finished->exit;
    session->outcome->has_finished = true;
    session->outcome->has_left_processes = finished->left_processes && !session->was_told_to_stop;
    session->outcome->exit_status = (int)((exit->signal ? 128 + exit->signal : exit->code) & 0xff);
}

static void on_progress(struct session *session, const Gpr__Progress *progress)
{
    if (progress->app_has_exited)
        drop_output_if_stalled(session);
    if (progress->waits_for_children && !session->has_mentioned_children) {
        session->has_mentioned_children = true;
        clear_the_way(session);
        say("the app has ended; waiting for the processes that it started (Ctrl-C to stop)");
    }
    if (!session->terminal_is_mid_line)
        live_line_show(&session->live_line, progress, session->writer->size);
}

static int handle_message(struct session *session, const Gpr__Control *message, struct error *error)
{
    struct run_outcome *outcome = session->outcome;
    if (message->body_case == GPR__CONTROL__BODY_STARTED && !outcome->has_started) {
        on_started(session, message->started);
    } else if (message->body_case == GPR__CONTROL__BODY_PROGRESS) {
        on_progress(session, message->progress);
    } else if (message->body_case == GPR__CONTROL__BODY_FINISHED && outcome->has_started &&
               message->finished->exit) {
        on_finished(session, message->finished);
    } else if (!streams_handle(&session->streams, message)) {
        if (message->body_case == GPR__CONTROL__BODY_FAILURE)
            outcome->exit_status = (int)(message->failure->exit_code & 0xff);
        return wire_reject(&session->link->wire, message, error);
    }
    return 0;
}

static int receive(struct session *session, struct error *error)
{
    struct wire *wire = &session->link->wire;
    if (wire_read(wire, error) < 0)
        return -1;
    struct wire_item item;
    int taken = 0;
    while (!session->outcome->has_finished && (taken = wire_take(wire, &item, error)) > 0) {
        if (item.control && handle_message(session, item.control, error) < 0)
            return -1;
        if (!item.control && !session->save_error.cause[0] &&
            capture_writer_append(session->writer, item.chunk, &session->save_error) < 0)
            note_save_failure(session);
    }
    return taken < 0 ? -1 : 0;
}

static void move_streams(struct session *session, const struct pollfd *polled)
{
    if (polled[STDOUT_FILENO].revents || polled[STDERR_FILENO].revents) {
        live_line_hide(&session->live_line);
        session->last_output_ns = monotonic_ns();
    }
    streams_move(&session->streams, polled);
    for (int i = STDOUT_FILENO; i <= STDERR_FILENO; i++)
        if (polled[i].revents && session->is_terminal[i] && session->is_terminal[STDERR_FILENO])
            session->terminal_is_mid_line = session->streams.stream[i].is_mid_line;
}

static int relay(struct session *session, struct error *error)
{
    struct wire *wire = &session->link->wire;
    while (!session->outcome->has_finished) {
        struct pollfd polled[POLL_SLOT_COUNT] = {
            [POLL_WIRE] = {wire->in_fd, (short)(POLLIN | (wire->out.size ? POLLOUT : 0)), 0},
            [POLL_SIGNALS] = {session->signal_fd, POLLIN, 0},
        };
        streams_prepare_poll(&session->streams, polled);
        /* Reading the terminal from the background would stop us. */
        if (!session->outcome->has_started ||
            (session->is_terminal[STDIN_FILENO] && !is_in_foreground(STDIN_FILENO)))
            polled[STDIN_FILENO].fd = -1;
        if (poll(polled, POLL_SLOT_COUNT, POLL_PERIOD_MS) <= 0)
            continue;

        move_streams(session, polled);
        if (polled[POLL_SIGNALS].revents && forward_signals(session, error) < 0)
            return -1;
        if ((polled[POLL_WIRE].revents & ~POLLOUT) && receive(session, error) < 0)
            return -1;
        /* A failure shows in the next read, after whatever the agent sent before it went away. */
        if (wire_write(wire, &(struct error){0}) < 0)
            buffer_clear(&wire->out);
    }
    return 0;
}

/* The app's last output may still be waiting for a slow reader. */
static void write_remaining_output(struct session *session)
{
    for (;;) {
        struct pollfd polled[STREAM_COUNT];
        streams_prepare_poll(&session->streams, polled);
        polled[STDIN_FILENO].fd = -1;
        if (polled[STDOUT_FILENO].fd < 0 && polled[STDERR_FILENO].fd < 0)
            return;
        if (poll(polled, STREAM_COUNT, POLL_PERIOD_MS) > 0)
            move_streams(session, polled);
        else
            drop_output_if_stalled(session);
    }
}

static int check_writes(const struct session *session, struct error *error)
{
    if (session->save_error.cause[0]) {
        *error = session->save_error;
        return -1;
    }
    for (int i = STDOUT_FILENO; i <= STDERR_FILENO; i++) {
        errno = session->streams.stream[i].write_errno;
        /* A terminal that has hung up is not a failure of ours. */
        if (errno && !session->is_terminal[i])
            return fail_errno(error, "cannot write the app's output");
    }
    return 0;
}

/* Under nohup a hangup would not have reached the app either. */
static sigset_t forwarded_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGWINCH};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        sigaction(numbers[i], NULL, &action);
        if (numbers[i] != SIGHUP || action.sa_handler != SIG_IGN)
            sigaddset(&set, numbers[i]);
    }
    return set;
}

int session_run(struct agent_link *link, Gpr__Start *start, bool announce_program,
                struct capture_writer *writer, struct run_outcome *outcome, struct error *error)
{
    *outcome = (struct run_outcome){0};
    sigset_t forwarded = forwarded_signals();
    sigset_t saved;
    pthread_sigmask(SIG_BLOCK, &forwarded, &saved);
    struct session session = {.link = link,
                              .writer = writer,
                              .outcome = outcome,
                              .streams.wire = &link->wire,
                              .live_line = live_line_start(),
                              .announce_program = announce_program,
                              .signal_fd = signalfd(-1, &forwarded, SFD_CLOEXEC | SFD_NONBLOCK)};
    for (int i = 0; i < STREAM_COUNT; i++) {
        session.is_terminal[i] = isatty(i);
        session.streams.stream[i] = (struct stream){.fd = fcntl(i, F_DUPFD_CLOEXEC, STREAM_COUNT),
                                                    .is_source = i == STDIN_FILENO};
    }

    send_start(&session, start);
    int result = relay(&session, error);
    /* A signal that crossed with the app's end was meant for the app. */
    forward_signals(&session, &(struct error){0});
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    write_remaining_output(&session);
    clear_the_way(&session);
    streams_close(&session.streams);
    fd_close(&session.signal_fd);
    return result == 0 ? check_writes(&session, error) : result;
}
