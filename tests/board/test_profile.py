"""The app runs as it would untraced: arguments, streams, signals and exit status."""

import os
import re
import signal
import socket

import pytest

from support.board import HOME, is_running, wait_until
from support.runner import assert_one_error
from support.terminal import Terminal

IDLE = "echo ready; while :; do sleep 0.05; done"


def start_shell(gpremote, script):
    process = gpremote.start("profile", "-o", "run.gpr", "sh", "-c", script)
    return process, process.stdout.readline()


def test_arguments_arrive_byte_for_byte(gpremote, any_target):
    arguments = [b"", b"a b", b"'\"\\$HOME`id`;*", b"two\nlines", b"\xff\xfe", b"-o", b"--", b"~",
                 b"--help", b"x" * 100000]
    run = gpremote.profile("printf", "%s\\0", *arguments)
    assert run.stdout.split(b"\0")[:-1] == arguments


def test_streams_carry_any_bytes_and_stay_apart(gpremote, any_target):
    payload = os.urandom(5 << 20)
    run = gpremote.profile("sh", "-c", "cat; echo on-stderr >&2", input=payload)
    assert run.stdout == payload and "\non-stderr\n" in run.stderr


def test_streams_are_live(gpremote, any_target):
    process, line = start_shell(gpremote, 'echo ready; read name; echo "hello $name"; read more')
    assert line == b"ready\n"
    process.stdin.write(b"world\n")
    process.stdin.flush()
    assert process.stdout.readline() == b"hello world\n"
    process.communicate()
    assert process.returncode == 1


def test_output_and_errors_keep_their_order_in_one_file(gpremote, tmp_path):
    with open(tmp_path / "log", "wb") as log:
        script = "for i in $(seq 200); do echo =o$i; echo =e$i >&2; done"
        gpremote.start("profile", "sh", "-c", script, stdout=log, stderr=log).communicate()
    lines = [line for line in (tmp_path / "log").read_text().splitlines() if line.startswith("=")]
    assert lines == [f"={stream}{i}" for i in range(1, 201) for stream in "oe"]


def test_input_that_the_app_never_reads_is_no_obstacle(gpremote, any_target):
    with open("/dev/zero", "rb") as endless:
        process = gpremote.start("profile", "sh", "-c", "sleep 0.2; echo end", stdin=endless)
        assert process.communicate()[0] == b"end\n" and process.returncode == 0


def test_a_closed_output_reaches_the_app_as_sigpipe(gpremote, any_target):
    process = gpremote.start("profile", "yes")
    assert process.stdout.readline() == b"y\n"
    process.stdout.close()
    assert process.wait() == 128 + signal.SIGPIPE


def test_a_stalled_output_does_not_hold_up_signals(gpremote, any_target):
    process, _ = start_shell(gpremote, "exec yes")
    process.terminate()
    assert process.wait(timeout=60) == 128 + signal.SIGTERM
    assert gpremote.report("run.gpr")["complete"]


@pytest.mark.parametrize("script, status, app", [
    ("exit 0", 0, (0, None)), ("exit 42", 42, (42, None)), ("kill -KILL $$", 137, (None, 9))])
def test_the_exit_status_is_the_apps(gpremote, any_target, script, status, app):
    report = gpremote.profile("sh", "-c", script, status=status).report()
    assert (report["app"]["exit_code"], report["app"]["signal"]) == app
    assert report["complete"] and report["counts"]["processes"] == 1


@pytest.mark.parametrize("name", ["INT", "TERM", "HUP", "QUIT", "USR1", "USR2"])
def test_signals_are_forwarded(gpremote, any_target, name):
    process, _ = start_shell(gpremote, f"ulimit -c 0; trap 'echo got; exit 7' {name}; {IDLE}")
    process.send_signal(getattr(signal, f"SIG{name}"))
    output, errors = process.communicate()
    assert (output, process.returncode) == (b"got\n", 7) and b"saved run.gpr" in errors


def test_the_third_interrupt_kills_an_app_that_ignores_them(gpremote, board):
    process, _ = start_shell(gpremote, f"trap 'echo ignored' INT; {IDLE}")
    for _ in range(2):
        process.send_signal(signal.SIGINT)
        assert process.stdout.readline() == b"ignored\n"
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == 137 and gpremote.report("run.gpr")["complete"]


def test_the_app_starts_with_default_signals_and_no_stray_descriptors(gpremote, any_target):
    status = gpremote.profile("cat", "/proc/self/status").stdout.decode()
    masks = dict(re.findall(r"Sig(Blk|Ign):\t(\w+)", status))
    assert int(masks["Blk"], 16) == 0 and int(masks["Ign"], 16) & 0x7FFFFFFF == 0
    assert gpremote.profile("ls", "/proc/self/fd").stdout.split() == [b"0", b"1", b"2", b"3"]


def test_a_killed_host_leaves_no_app_behind_and_a_capture_that_opens(gpremote, any_target):
    process, pid = start_shell(gpremote, "echo $$; exec sleep 1000")
    wait_until(lambda: gpremote.report("run.gpr")["app"]["command"])
    process.kill()
    process.communicate()
    wait_until(lambda: not is_running(int(pid)))
    report = gpremote.report("run.gpr")
    assert not report["complete"] and report["app"]["exit_code"] is None
    assert report["loss"]["events"] is None


def test_a_lost_agent_is_our_failure(gpremote, any_target):
    run = gpremote.profile("sh", "-c", "sleep 0.5; kill -KILL $PPID; rm -r ${GPREMOTE_SOCKET%/*}",
                           status=125)
    assert_one_error(run, "", "run again")
    assert "incomplete" in run.stderr and not run.report()["complete"]


def test_a_child_that_holds_the_output_is_waited_for_until_ctrl_c(gpremote, board):
    process, _ = start_shell(gpremote, "(trap '' INT; echo ready; exec sleep 20) & exit 5")
    while b"waiting for the processes" not in (line := process.stderr.readline()):
        assert line
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=15)
    assert process.returncode == 5


def test_env_sets_variables_and_the_capture_holds_none(gpremote, any_target):
    run = gpremote.profile("--env", b"ONE=a=b c\xff", "--env", "TWO", "--env", "EMPTY=", "printenv",
                           "ONE", "TWO", "EMPTY", env={"TWO": "a-secret-value"})
    assert run.stdout == b"a=b c\xff\na-secret-value\n\n"
    assert "a-secret-value" not in str(run.report())


def test_cwd_is_the_apps_directory(gpremote, board):
    board.shell("mkdir -p 'a b/c'")
    assert gpremote.profile("pwd").stdout.decode() == f"{HOME}\n"
    for spelling in ("a b/c", "~/a b/c", f"{HOME}/a b/c"):
        assert gpremote.profile("--cwd", spelling, "pwd").stdout.decode() == f"{HOME}/a b/c\n"
    assert_one_error(gpremote.profile("--cwd", "absent", "pwd", status=125), "absent", "--cwd")


def test_a_capture_is_replaced_only_by_force_and_only_by_a_run(gpremote):
    precious = gpremote.write("run.gpr", "precious")
    assert_one_error(gpremote("profile", "-o", precious, "true", status=125), "exists", "--force")
    gpremote("profile", "-o", precious, "--force", "no-such-program", status=127)
    assert precious.read_text() == "precious"
    gpremote("profile", "-o", precious, "--force", "true")
    assert gpremote.report(precious)["complete"]
    assert list(gpremote.directory.iterdir()) == [precious]


@pytest.mark.parametrize("output", ["absent/run.gpr", ".", "/dev/null", "new/"])
def test_an_impossible_capture_stops_the_run_before_it_starts(gpremote, output):
    run = gpremote("profile", "--force", "-o", output, "touch", "ran", status=125)
    assert_one_error(run, output, "-o")
    assert list(gpremote.directory.iterdir()) == []


def test_captures_get_fresh_names_and_report_takes_the_newest(gpremote):
    for word in ("first", "second", "third"):
        gpremote("profile", "echo", word)
        os.utime(max(gpremote.directory.iterdir(), key=os.path.getmtime), (0, len(word) + 1e9))
    assert len(list(gpremote.directory.glob("gpremote-*.gpr"))) == 3
    assert b"Command: echo second\n" in gpremote("report").stdout


def test_a_terminal_shows_a_live_line_and_gives_the_app_a_terminal(gpremote, board):
    script = ("trap 'stty size <&1' WINCH; test -t 1 && test -t 2 && stty size <&1; "
              "until read answer; do :; done; echo got $answer")
    with Terminal(gpremote, "profile", "sh", "-c", script, columns=90) as terminal:
        terminal.expect("24 90\r\n")
        terminal.expect(" lost")
        assert re.search(r"gpremote: [\d.]+ s  0 events  \d+ B  0 lost", terminal.text)
        terminal.resize(70)
        terminal.expect("24 70\r\n")
        terminal.type("yes\n")
        terminal.expect("got yes\r\n")
        assert terminal.wait() == 0
        assert "\033[1m" in terminal.text


def test_the_live_line_does_not_erase_a_prompt(gpremote):
    script = "printf 'name? '; sleep 0.7; echo ."
    with Terminal(gpremote, "profile", "sh", "-c", script) as terminal:
        terminal.expect("name? .\r\n")
        assert terminal.wait() == 0


def test_there_is_no_colour_or_live_line_off_a_terminal(gpremote):
    assert not re.search("[\033\r]", gpremote.profile("sleep", "0.4").stderr)
    with Terminal(gpremote, "profile", "true", env={"NO_COLOR": "1"}) as terminal:
        assert terminal.wait() == 0 and not re.search(r"\033\[[\d;]*m", terminal.text)


def test_output_that_cannot_be_written_is_our_failure(gpremote):
    with open("/dev/full", "wb") as full:
        process = gpremote.start("profile", "echo", "hello", stdout=full)
        assert b"cannot write the app's output: No space" in process.communicate()[1]
    assert process.returncode == 125


def test_the_local_target_passes_the_whole_environment(gpremote):
    assert gpremote.profile("printenv", "odd.name", env={"odd.name": "kept"}).stdout == b"kept\n"


def test_an_untraced_process_left_behind_is_mentioned(gpremote):
    run = gpremote.profile("sh", "-c", "sleep 30 >/dev/null 2>&1 & echo $!")
    os.kill(int(run.stdout), signal.SIGKILL)
    assert "left processes running" in run.stderr


def test_an_interrupt_while_connecting_leaves_no_file(gpremote, board, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        (tmp_path / "config").write_text(board.client_settings(Port=silent.getsockname()[1]))
        process = gpremote.start("profile", "-F", tmp_path / "config", "true")
        with silent.accept()[0]:
            process.terminate()
            process.communicate()
    assert list(gpremote.directory.iterdir()) == []
