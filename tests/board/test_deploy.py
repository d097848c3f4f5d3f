"""Installing the agent."""

import json
import platform

import pytest

from support.board import HOME
from support.paths import BUILD
from support.runner import assert_one_error

ROOT = ".local/share/gpremote"


def listing(board):
    return board.shell(f"cd {ROOT} && find . -type f -printf '%P %i\\n' | sort")


def test_deploy_installs_our_files_and_becomes_the_default(gpremote, any_board):
    del gpremote.environment["GPREMOTE_TARGET"]
    run = gpremote("deploy", "board")
    assert f"installed the agent on board in {HOME}/{ROOT}/" in run.stderr
    assert "Welcome" not in run.stderr and run.stdout == b""
    for name in ("gpremote-agent", "libgpremote-tracer.so"):
        ours = any_board.share(BUILD / "board" / platform.machine() / name)
        assert any_board.shell(f"cmp {ROOT}/*/{name} {ours} && echo same") == "same\n"

    gpremote.ssh_options = []
    assert gpremote.profile("id", "-un").stdout == b"jetson\n"
    assert gpremote("targets").stdout.decode() == f"* board  -F {any_board.client_config}\n"


def test_current_files_are_not_uploaded_again(gpremote, any_board):
    gpremote("deploy", "board")
    before = listing(any_board)
    assert "up to date" in gpremote("deploy", "board").stderr
    assert "installed" not in gpremote.profile("true").stderr
    assert listing(any_board) == before


@pytest.mark.parametrize("damage", [
    "truncate -s 1000 libgpremote-tracer.so", "rm libgpremote-tracer.so",
    "truncate -s 5000 gpremote-agent", ": > gpremote-agent", "echo x >> gpremote-agent",
    "chmod -x gpremote-agent", 'mv "$PWD" ../0123456789abcdef'])
def test_profile_repairs_or_updates_the_agent(gpremote, board, damage):
    gpremote("deploy", "board")
    board.shell(f"cd {ROOT}/* && {damage}")
    run = gpremote.profile("echo", "hello")
    assert "installed the agent" in run.stderr and run.stdout == b"hello\n"
    assert "up to date" in gpremote("deploy", "board").stderr


def test_only_the_newest_old_versions_are_kept(gpremote, board):
    board.shell(f"mkdir -p {ROOT} && cd {ROOT} && "
                "for day in 1 2 3 4; do mkdir old$day; touch -d \"$day days ago\" old$day; done")
    gpremote("deploy", "board")
    assert board.shell(f"cd {ROOT} && echo old*") == "old1 old2\n"


def test_deploys_at_the_same_moment_all_succeed(gpremote, board):
    deploys = [gpremote.start("deploy", "board") for _ in range(4)]
    assert [(deploy.communicate()[1], deploy.returncode)[1] for deploy in deploys] == [0] * 4
    assert len(listing(board).splitlines()) == 2


def test_a_board_needs_only_a_few_basic_commands(gpremote, any_board):
    any_board.shell("mkdir bin && for name in sh uname mkdir cat chmod rm; do "
                    "ln -s $(command -v $name) bin/; done; echo 'PATH=~/bin' > .extra_rc")
    assert "installed the agent" in gpremote("deploy", "board").stderr


def test_a_full_disk_is_named_and_nothing_is_left(gpremote, any_board):
    any_board.shell("cat /dev/zero > filler 2>/dev/null; truncate -s -300K filler")
    assert_one_error(gpremote("deploy", "board", status=1), "the disk on board is full", "Free ")
    assert any_board.shell(f"ls -A {ROOT}") == ""
    assert gpremote("targets", env={"GPREMOTE_TARGET": ""}).stdout == b"* local\n"


def with_command(board, name, script):
    board.shell(f"mkdir bin && printf '#!/bin/sh\\n%s\\n' '{script}' > bin/{name} && "
                "chmod +x bin/* && echo 'PATH=~/bin:$PATH' > .extra_rc")


def test_an_upload_that_is_altered_on_the_way_is_not_installed(gpremote, board):
    with_command(board, "cat", "/bin/cat; echo")
    run = gpremote("deploy", "board", status=1)
    assert "arrived damaged" in run.stderr
    assert board.shell(f"ls -A {ROOT}") == ""


def test_an_unsupported_architecture_is_named(gpremote, any_board):
    with_command(any_board, "uname", "echo armv7l")
    assert_one_error(gpremote("deploy", "board", status=1), "wrong architecture: armv7l", "aarch64")
    assert_one_error(gpremote.profile("true", status=125), "armv7l", "aarch64")


def test_an_unwritable_home_is_named(gpremote, board):
    board.shell("touch .local")
    assert_one_error(gpremote("deploy", "board", status=1), "cannot install", "XDG_DATA_HOME")


def test_a_login_shell_that_refuses_is_quoted(gpremote, board):
    board.shell("echo 'echo Change your password first >&2; exit 1' > .extra_rc")
    assert_one_error(gpremote("deploy", "board", status=1), "Change your password first", "ssh")


def test_the_target_is_the_flag_then_the_variable_then_the_deployed_one(gpremote, board):
    def user(*options, **env):
        return gpremote.profile(*options, "id", "-un", env=env).stdout

    del gpremote.environment["GPREMOTE_TARGET"]
    assert user() != b"jetson\n"
    gpremote("deploy", "board")
    assert user() == b"jetson\n"
    assert user(GPREMOTE_TARGET="local") != b"jetson\n"
    assert user("-t", "board", GPREMOTE_TARGET="local") == b"jetson\n"


@pytest.mark.parametrize("contents, cause", [
    ("{", "cannot read the list of targets"), ('{"targets": [1]}', "wrong shape"),
    (json.dumps({"version": 2}), "newer gpremote")])
def test_a_state_file_that_cannot_be_read_is_left_alone(gpremote, tmp_path, contents, cause):
    state = tmp_path / "state/gpremote/targets.json"
    state.parent.mkdir(parents=True)
    state.write_text(contents)
    assert_one_error(gpremote("deploy", "local", status=1), cause, "")
    assert state.read_text() == contents
