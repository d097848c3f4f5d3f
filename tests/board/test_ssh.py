"""Reaching a board, trusting it, and logging in."""

import os
import socket
import subprocess

import pytest

from support.board import PASSWORD, Board, free_port, make_key, wait_until
from support.paths import tool
from support.runner import assert_one_error
from support.terminal import Terminal


@pytest.fixture
def configure(gpremote, tmp_path):
    def write(text):
        path = tmp_path / "config"
        path.write_text(text)
        gpremote.ssh_options = ["-F", path]
    return write


@pytest.fixture
def known_hosts(any_board, configure, tmp_path):
    """An empty known_hosts for the board."""
    path = tmp_path / "known_hosts"
    configure(any_board.client_settings(UserKnownHostsFile=path))
    return path


@pytest.fixture
def keyless(any_board, configure):
    configure(any_board.client_settings(IdentityFile="/nonexistent"))


def authorise(board, public_key):
    board.shell(f"echo '{public_key.strip()}' >> .ssh/authorized_keys")


def test_a_target_can_be_an_address(gpremote, board, configure):
    configure(board.client_settings("*", User="nobody", Port=1))
    gpremote("deploy", f"jetson@127.0.0.1:{board.port}")


def test_the_config_is_read_as_ssh_reads_it(gpremote, board, configure, tmp_path):
    (tmp_path / "board.key").symlink_to(board.client_key)
    (tmp_path / "hosts").write_text(f"my-jetson {board.host_key}\n")
    settings = board.client_settings(
        IdentityFile=f"{tmp_path}/%n.key", HostKeyAlias="my-jetson", LogLevel="ERROR",
        UserKnownHostsFile=f"/nonexistent {tmp_path}/hosts")
    (tmp_path / "included").write_text(settings.replace("Host board", "Match originalhost board"))
    configure(f"Include {tmp_path}/included\n")
    assert len(gpremote("deploy", "board").stderr.splitlines()) == 2


def test_an_alias_works_without_an_ssh_program(gpremote, board):
    gpremote("deploy", "board", env={"PATH": "/nonexistent"})


def test_a_broken_config_is_quoted(gpremote, configure):
    configure("Host board\n  Prot 22\n")
    assert_one_error(gpremote("deploy", "board", status=1), "line 2", "ssh -G board")


def test_jump_hosts_are_passed_in_order(gpremote, board, shared_boards, configure, tmp_path):
    middle = shared_boards("dropbear")
    (tmp_path / "gateway").mkdir()
    only_to_middle = [f"PermitOpen=127.0.0.1:{middle.port}"]
    with Board(tmp_path / "gateway", sshd_options=only_to_middle) as gateway:
        hops = gateway.client_settings("gateway") + middle.client_settings("middle")
        configure(board.client_settings(ProxyJump="gateway,jetson@middle") + hops)
        payload = os.urandom(3 << 20)
        assert gpremote.profile("cat", input=payload).stdout == payload

        configure(board.client_settings(ProxyJump="gateway") + hops)
        assert_one_error(gpremote("deploy", "board", status=1), "jump host gateway cannot reach",
                         "forwarding")


def test_a_jump_host_that_jumps_through_itself_is_refused(gpremote, board, configure):
    configure(board.client_settings(ProxyJump="a") + "Host a\n ProxyJump b\nHost b\n ProxyJump a\n")
    assert_one_error(gpremote("deploy", "board", status=1), "jump hosts", "ProxyJump")


def test_a_proxy_command_carries_the_link_through_ctrl_c(gpremote, board, configure):
    configure(board.client_settings(ProxyCommand=f"ssh -F {board.client_config} -W %h:%p %n"))
    script = "trap 'echo caught; exit 3' INT; echo ready; while :; do sleep 0.05; done"
    with Terminal(gpremote, "profile", "sh", "-c", script) as terminal:
        terminal.expect("ready")
        terminal.type("\x03")
        terminal.expect("caught")
        assert terminal.wait() == 3


def test_a_closed_port_is_named(gpremote, board, configure):
    configure(board.client_settings(Port=free_port()))
    assert_one_error(gpremote("deploy", "board", status=1), "cannot connect to board", "SSH server")
    assert_one_error(gpremote.profile("true", status=125), "cannot connect to board", "SSH server")
    assert list(gpremote.directory.iterdir()) == []


def test_a_host_that_never_answers_is_given_up(gpremote, board, configure):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        configure(board.client_settings(Port=silent.getsockname()[1], ConnectTimeout=1))
        assert_one_error(gpremote("deploy", "board", status=1), "Timeout", "is on and reachable")


@pytest.mark.parametrize("name", [
    "", "a b", "host:0", "host:65536", "host:ssh", "@host", "user@", "[::1", "a;b", "$(x)", "u@-x"])
def test_a_malformed_target_is_refused(gpremote, name):
    assert_one_error(gpremote("deploy", name, status=2), "is not a target", "[user@]host[:port]")


def test_an_unknown_key_is_refused_without_a_terminal(gpremote, any_board, known_hosts):
    run = gpremote("deploy", "board", status=1, input=b"yes\n")
    assert_one_error(run, "is unknown (ssh-ed25519 SHA256:", "--accept-new-host-key")
    assert not known_hosts.exists() and any_board.shell("ls -A") == ".bashrc\n.ssh\n"


def test_an_unknown_key_is_accepted_and_saved_on_request(gpremote, known_hosts, tmp_path):
    known_hosts.write_text("# no newline after this")
    gpremote("deploy", "--accept-new-host-key", "board")
    gpremote("deploy", "board")
    subprocess.run([tool("ssh"), "-F", tmp_path / "config", "-oBatchMode=yes", "board", "true"],
                   check=True, capture_output=True)


def test_the_config_can_accept_new_keys(gpremote, board, configure, tmp_path):
    configure(board.client_settings(UserKnownHostsFile=tmp_path / "hosts",
                                    StrictHostKeyChecking="accept-new"))
    assert "added the host key" in gpremote("deploy", "board").stderr


@pytest.mark.parametrize("answer, status", [("yes", 0), ("no", 1), ("", 1)])
def test_an_unknown_key_is_asked_about_on_a_terminal(gpremote, known_hosts, answer, status):
    with Terminal(gpremote, "deploy", "board") as terminal:
        terminal.expect("SHA256:")
        terminal.expect("(yes/no)? ")
        terminal.type(f"{answer}\n")
        assert terminal.wait() == status
    assert known_hosts.exists() == (status == 0)


@pytest.mark.parametrize("key_type", ["ed25519", "ecdsa"])
def test_a_changed_key_is_refused_even_on_request(gpremote, any_board, known_hosts, tmp_path,
                                                  key_type):
    known_hosts.write_text(any_board.known_hosts_line(make_key(tmp_path / "k", "-t", key_type)))
    run = gpremote("deploy", "--accept-new-host-key", "board", status=1)
    assert_one_error(run, "has changed", f"ssh-keygen -f '{known_hosts}' -R")


@pytest.mark.parametrize("revocation", ["@revoked * ", "@revoked\t[127.0.0.1]:*\t"])
def test_a_revoked_key_is_refused_though_it_is_also_listed(gpremote, any_board, known_hosts,
                                                           revocation):
    known_hosts.write_text(f"{any_board.known_hosts_line()}{revocation}{any_board.host_key}\r\n")
    run = gpremote("deploy", "--accept-new-host-key", "board", status=1)
    assert_one_error(run, "is revoked", "new host key")


def test_revoked_host_keys_in_the_config_count(gpremote, board, configure, tmp_path):
    configure(board.client_settings(RevokedHostKeys=tmp_path / "revoked"))
    make_key(tmp_path / "other")
    (tmp_path / "other.pub").rename(tmp_path / "revoked")
    gpremote("deploy", "board")
    (tmp_path / "revoked").write_text(f"{board.host_key}\n")
    assert_one_error(gpremote("deploy", "board", status=1), "is revoked", "new host key")


def test_a_hashed_entry_for_a_less_usual_key_type_is_enough(gpremote, board, configure, tmp_path):
    hosts = tmp_path / "hosts"
    hosts.write_text(board.known_hosts_line(board.second_host_key))
    subprocess.run([tool("ssh-keygen"), "-H", "-f", hosts], check=True, capture_output=True)
    configure(board.client_settings(UserKnownHostsFile=hosts))
    gpremote("deploy", "board")


def test_a_password_is_never_asked_for_without_a_terminal(gpremote, keyless):
    run = gpremote("deploy", "board", status=1, input=f"{PASSWORD}\n".encode())
    assert_one_error(run, "refused the login of user jetson", "GPREMOTE_SSH_PASSWORD")


def test_a_password_can_come_from_the_environment(gpremote, keyless):
    run = gpremote("deploy", "board", status=1, env={"GPREMOTE_SSH_PASSWORD": "wrong"})
    assert_one_error(run, "refused the login", "the password")
    for target in ("board", "local"):
        run = gpremote.profile("-t", target, "env", env={"GPREMOTE_SSH_PASSWORD": PASSWORD})
        assert b"PATH=" in run.stdout and b"GPREMOTE_SSH_PASSWORD" not in run.stdout


def test_a_password_can_come_from_askpass(gpremote, keyless):
    askpass = gpremote.write("askpass", f"#!/bin/sh\necho {PASSWORD}\n", 0o755)
    gpremote("deploy", "board", env={"SSH_ASKPASS": str(askpass), "SSH_ASKPASS_REQUIRE": "force"})


def test_a_password_is_typed_unseen_and_may_be_retried(gpremote, keyless):
    with Terminal(gpremote, "deploy", "board") as terminal:
        for password in ("mistake", PASSWORD):
            terminal.expect("jetson@board's password: ")
            terminal.type(f"{password}\n")
        assert terminal.wait() == 0
        assert "mistake" not in terminal.text and PASSWORD not in terminal.text


def test_a_server_may_ask_for_the_password_interactively(gpremote, configure, tmp_path):
    (tmp_path / "board").mkdir()
    options = ["UsePAM=yes", "KbdInteractiveAuthentication=yes", "PasswordAuthentication=no"]
    with Board(tmp_path / "board", login="password", sshd_options=options) as board:
        gpremote.use(board)
        gpremote("deploy", "board")


@pytest.mark.parametrize("key_options", [["-t", "ed25519"], ["-t", "rsa", "-m", "PEM"]])
def test_a_key_with_a_passphrase(gpremote, board, configure, tmp_path, key_options):
    authorise(board, make_key(tmp_path / "key", *key_options, passphrase="open sesame"))
    configure(board.client_settings(IdentityFile=tmp_path / "key"))
    assert_one_error(gpremote("deploy", "board", status=1), "refused the login", "ssh-add")
    with Terminal(gpremote, "deploy", "board") as terminal:
        for passphrase in ("mistake", "open sesame"):
            terminal.expect("Passphrase for ")
            terminal.type(f"{passphrase}\n")
        assert terminal.wait() == 0


def test_a_certificate_beside_the_key_is_offered(gpremote, board, configure, tmp_path):
    authorise(board, "cert-authority " + make_key(tmp_path / "authority"))
    make_key(tmp_path / "key")
    subprocess.run([tool("ssh-keygen"), "-q", "-s", tmp_path / "authority", "-I", "test",
                    "-n", "jetson", tmp_path / "key.pub"], check=True)
    configure(board.client_settings(IdentityFile=tmp_path / "key"))
    gpremote("deploy", "board")


@pytest.fixture
def add_to_agent(gpremote, tmp_path):
    address = tmp_path / "agent"
    gpremote.environment["SSH_AUTH_SOCK"] = str(address)
    with subprocess.Popen([tool("ssh-agent"), "-D", "-a", address],
                          stdout=subprocess.DEVNULL) as agent:
        wait_until(address.exists)
        yield lambda key: subprocess.run([tool("ssh-add"), "-q", key], check=True,
                                         env=gpremote.environment)
        agent.kill()


def test_ssh_agent_logs_in(gpremote, any_board, keyless, configure, add_to_agent):
    add_to_agent(any_board.client_key)
    gpremote("deploy", "board")
    address = gpremote.environment.pop("SSH_AUTH_SOCK")
    configure(any_board.client_settings(IdentityFile="/nonexistent", IdentityAgent=address))
    gpremote("deploy", "board")


def test_an_agent_with_more_keys_than_the_server_will_try(gpremote, board, configure, add_to_agent,
                                                          tmp_path):
    for number in range(8):
        make_key(tmp_path / f"key{number}")
        add_to_agent(tmp_path / f"key{number}")
    add_to_agent(board.client_key)
    configure(board.client_settings(IdentityFile=f"{board.client_key}.pub"))
    gpremote("deploy", "board")

    password = {"GPREMOTE_SSH_PASSWORD": PASSWORD}
    configure(board.client_settings(IdentityFile="/nonexistent"))
    assert_one_error(gpremote("deploy", "board", status=1, env=password), "refused the login",
                     "IdentitiesOnly")
    for setting in ({"IdentitiesOnly": "yes"}, {"PubkeyAuthentication": "no"},
                    {"PreferredAuthentications": "password"}):
        configure(board.client_settings(IdentityFile="/nonexistent", **setting))
        gpremote("deploy", "board", env=password)
