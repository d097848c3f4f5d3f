"""Finding or pushing the program, and --push and --pull."""

import os
import struct

import pytest

from support.board import HOME
from support.paths import BUILD
from support.runner import assert_one_error


def script(gpremote, name, body):
    gpremote.write(name, f"#!/bin/sh\n{body}\n", 0o755)


def test_a_program_here_is_pushed_and_cached_by_content(gpremote, any_board):
    for body, outcome in (("echo one", "pushed ./app to board"), ("echo one", "cached"),
                          ("echo two", "pushed ./app to board"), ("echo one", "cached")):
        script(gpremote, "app", body)
        run = gpremote.profile("./app")
        assert outcome in run.stderr and run.stdout.decode() == f"{body[5:]}\n"
    any_board.shell("for app in .cache/gpremote/programs/*/app; do sed -i s/one/bad/ $app; done")
    assert gpremote.profile("./app").stdout == b"one\n"


def test_a_compiled_program_is_pushed(gpremote, any_board):
    run = gpremote.profile(BUILD / "examples/pipeline")
    assert b"60 frames" in run.stdout and run.report()["counts"]["nvtx_ranges"] == 240


def test_the_program_cache_stays_small(gpremote, board):
    board.shell("mkdir -p .cache/gpremote/programs && cd .cache/gpremote/programs && "
                "for i in $(seq 20); do mkdir $i; touch -d \"$i days ago\" $i; done")
    script(gpremote, "app", "true")
    gpremote.profile("./app")
    assert len(board.shell("ls .cache/gpremote/programs").split()) == 8


def test_any_other_program_is_looked_up_on_the_board(gpremote, board):
    board.shell("mkdir bin && echo 'echo on the board' > bin/tool && chmod +x bin/tool")
    for command in (["./bin/tool"], ["--env", f"PATH={HOME}/bin", "tool"], [f"{HOME}/bin/tool"],
                    ["--cwd", "/", "bin/tool"]):
        run = gpremote.profile(*command)
        assert run.stdout == b"on the board\n" and "tool on board; no program was" in run.stderr

    script(gpremote, "bin/tool", "echo here")
    assert gpremote.profile("bin/tool").stdout == b"here\n"
    assert gpremote.profile("--no-push", "bin/tool").stdout == b"on the board\n"
    assert "found /bin/sh on board" in gpremote.profile("/bin/sh", "-c", "true").stderr


def test_a_program_for_another_architecture_is_refused(gpremote, any_target):
    header = b"\x7fELF\x02\x01\x01".ljust(16, b"\0") + struct.pack("<HH", 2, 243)
    gpremote.write("app", header.ljust(128, b"\0"), 0o755)
    assert_one_error(gpremote.profile("./app", status=126), "built for RISC-V", "Build it for")
    assert list(gpremote.directory.glob("*.gpr")) == []


def test_programs_that_cannot_run_exit_as_in_a_shell(gpremote, any_target):
    assert_one_error(gpremote.profile("absent", status=127), "absent was not found", "PATH")
    assert_one_error(gpremote.profile("./absent", status=127), "not found", "working directory")
    assert_one_error(gpremote.profile("/etc", status=126), "cannot run /etc", "executable file")
    gpremote.write("plain", "#!/bin/sh\n")
    assert_one_error(gpremote.profile("./plain", status=126), "plain", "chmod +x")
    gpremote.write("windows", "#!/bin/sh\r\n", 0o755)
    assert_one_error(gpremote.profile("./windows", status=127), "interpreter", "line endings")


def test_pushed_files_keep_their_places_beside_the_program(gpremote, any_target, tmp_path):
    script(gpremote, "build/app", 'cat data/in* "$(dirname "$0")/../lib/so" outside; data/run; '
                                  "ls -d data/empty")
    gpremote.write(b"data/in \xff\n'".decode(errors="surrogateescape"), "1")
    script(gpremote, "data/run", "echo 4")
    (gpremote.directory / "data/empty").mkdir()
    (gpremote.directory / "data/loop").symlink_to(".")
    (gpremote.directory / "data/dangling").symlink_to("absent")
    os.mkfifo(gpremote.directory / "data/fifo")
    gpremote.write("lib/real", "2")
    (gpremote.directory / "lib/so").symlink_to("real")
    (tmp_path / "outside").write_text("3")
    run = gpremote.profile("--push", "./data/", "--push", "lib/so", "--push", "../outside",
                           "build/app")
    assert run.stdout == b"1234\ndata/empty\n"


def test_only_changed_files_travel(gpremote, board):
    for number in range(600):
        gpremote.write(f"data/{number}", str(number))
    assert "(600 of 600 files" in gpremote.profile("--push", "data", "true").stderr
    gpremote.write("data/7", "8")
    run = gpremote.profile("--push", "data", "cat", "data/7", "data/599")
    assert "(1 of 600 files" in run.stderr and run.stdout == b"8599"


def test_a_push_leaves_the_boards_own_files_alone_unless_cwd_says_where(gpremote, board):
    board.shell("echo theirs > settings")
    gpremote.write("settings", "ours\n")
    assert gpremote.profile("--push", "settings", "cat", "settings").stdout == b"ours\n"
    assert board.shell("cat settings") == "theirs\n"
    gpremote.profile("--cwd", "new/place", "--push", "settings", "true")
    assert board.shell("cat new/place/settings") == "ours\n"


def test_large_files_go_there_and_back(gpremote, any_target):
    contents = os.urandom(12 << 20)
    gpremote.write("in", contents)
    gpremote.profile("--push", "in", "--pull", "out", "--pull", "empty", "sh", "-c",
                     "mkdir -p out/deep; mv in out/deep/copy; : > empty; exit 3", status=3)
    assert (gpremote.directory / "out/deep/copy").read_bytes() == contents
    assert (gpremote.directory / "empty").read_bytes() == b""


def test_a_pull_replaces_the_file_that_was_here(gpremote, board):
    gpremote.write("result", "old")
    gpremote.profile("--pull", "result", "sh", "-c", "printf new > result")
    assert (gpremote.directory / "result").read_text() == "new"


def test_a_pull_from_elsewhere_lands_under_its_last_name(gpremote, board):
    board.shell("mkdir -p a/b && echo 1 > a/one && echo 2 > two")
    gpremote.profile("--cwd", "a/b", "--pull", "../one", "--pull", f"{HOME}/two", "true")
    assert [(gpremote.directory / name).read_text() for name in ("one", "two")] == ["1\n", "2\n"]


def test_a_missing_pull_is_reported_and_the_rest_are_kept(gpremote, board):
    run = gpremote.profile("--pull", "absent", "--pull", "made", "touch", "made", status=125)
    assert_one_error(run, "cannot pull absent", "app's directory")
    assert (gpremote.directory / "made").exists() and run.report()["complete"]
    gpremote.profile("--pull", "absent", "sh", "-c", "exit 9", status=9)


def test_a_pull_does_not_follow_a_link_out_of_its_directory(gpremote, board, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (gpremote.directory / "out").mkdir()
    (gpremote.directory / "out/link").symlink_to(tmp_path / "elsewhere")
    board.shell("mkdir -p out/link && echo x > out/link/file")
    assert_one_error(gpremote.profile("--pull", "out", "true", status=125), "symbolic link", "")
    assert list((tmp_path / "elsewhere").iterdir()) == []


def test_a_push_onto_a_full_disk_keeps_the_old_file(gpremote, any_board):
    any_board.shell("echo old > model")
    gpremote("deploy", "board")
    any_board.shell("cat /dev/zero > filler 2>/dev/null; truncate -s -300K filler")
    gpremote.write("model", bytes(4 << 20))
    run = gpremote.profile("--cwd", ".", "--push", "model", "true", status=125)
    assert_one_error(run, "cannot push model to board", "disk is full")
    assert any_board.shell("cat model; ls -A | grep -c gpremote-; true") == "old\n0\n"


@pytest.mark.parametrize("path, cause", [("absent", "No such file"), ("/dev/null", "neither")])
def test_a_bad_push_is_refused(gpremote, path, cause):
    run = gpremote.profile("--push", path, "touch", gpremote.directory / "ran", status=125)
    assert cause in run.stderr and list(gpremote.directory.iterdir()) == []


def test_a_pull_keeps_what_changed_here_during_the_run(gpremote, board):
    gpremote.write("out/notes", "old")
    gpremote("profile", "-o", "out/run.gpr", "echo", "first")
    process = gpremote.start("profile", "-o", "out/run.gpr", "--force", "--push", "out", "--pull",
                             "out", "sh", "-c", "sleep 0.05; echo ready; cat > out/result")
    process.stdout.readline()
    gpremote.write("out/notes", "edited")
    assert b"2 of the files changed here" in process.communicate(b"result")[1]
    assert (gpremote.directory / "out/notes").read_text() == "edited"
    assert (gpremote.directory / "out/result").read_text() == "result"
    assert gpremote.report("out/run.gpr")["app"]["command"][0] == "sh"


def test_a_pull_says_when_its_file_is_from_an_earlier_run(gpremote, board):
    assert "before" not in gpremote.profile("--pull", "made", "sh", "-c", "echo > made").stderr
    (gpremote.directory / "made").unlink()
    assert "from before this run" in gpremote.profile("--pull", "made", "true").stderr


def test_a_tree_with_a_link_to_a_directory_goes_there_and_back(gpremote, board):
    gpremote.write("lib/file", "x")
    (gpremote.directory / "lib64").symlink_to("lib")
    assert gpremote.profile("--push", ".", "--pull", ".", "cat", "lib64/file").stdout == b"x"


def test_two_paths_that_would_share_a_name_are_refused(gpremote):
    run = gpremote.profile("--pull", "/a/settings", "--pull", "/b/settings", "true", status=125)
    assert_one_error(run, "would both arrive as settings", "--help")
