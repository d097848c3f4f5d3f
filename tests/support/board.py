"""An emulated board: a real SSH server on loopback, with its own users in its own namespaces."""

import os
import pwd
import shutil
import socket
import subprocess
import time
from pathlib import Path

from support.paths import TESTS, TOOLS, need, tool

HOME = "/run/board/home"
PASSWORD = "nvidia"
START_TIMEOUT_S = 30


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, timeout_s=START_TIMEOUT_S):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def is_running(pid):
    """An orphan may stay a zombie, where nothing reaps it."""
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def make_key(path, *options, passphrase=""):
    subprocess.run([tool("ssh-keygen"), "-q", "-N", passphrase, "-f", path,
                    *(options or ["-t", "ed25519"])], check=True)
    return Path(f"{path}.pub").read_text()


def map_ids(pid):
    """Root lends the namespace its first 65,536 ids; anyone else, their subordinate ones."""
    for kind, own in (("uid", os.getuid()), ("gid", os.getgid())):
        if os.getuid() == 0:
            Path(f"/proc/{pid}/{kind}_map").write_text("0 0 65536")
            continue
        owners = (pwd.getpwuid(os.getuid()).pw_name, str(os.getuid()))
        ranges = [line.split(":") for line in Path(f"/etc/sub{kind}").read_text().split()]
        first = next((start for owner, start, _ in ranges if owner in owners), None)
        need(first, f"an entry in /etc/sub{kind}")
        subprocess.run([tool(f"new{kind}map"), str(pid), "0", str(own), "1", "1", first, "65535"],
                       check=True)


class Board:
    """With `arm_root`, it calls itself aarch64 and runs such programs under qemu, on that libc."""

    def __init__(self, directory, server="sshd", login="key", arm_root=None, sshd_options=()):
        self.directory = directory
        self.server = server
        self.login = login
        self.arm_root = arm_root
        self.sshd_options = sshd_options
        self.port = free_port()
        self.client_config = directory / "ssh_config"
        self.client_key = directory / "client_key"
        self.known_hosts = directory / "known_hosts"
        self.client_environment = {} if login == "key" else {"GPREMOTE_SSH_PASSWORD": PASSWORD}
        self.process = None

    def __enter__(self):
        (self.directory / "shared").mkdir()
        (self.directory / "shared").chmod(0o777)
        keys = make_key(self.client_key) if self.login == "key" else ""
        (self.directory / "authorized_keys").write_text(keys)
        command = self.sshd_command() if self.server == "sshd" else self.dropbear_command()
        self.known_hosts.write_text(self.known_hosts_line())
        self.client_config.write_text(self.client_settings())
        try:
            self.boot(command)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.kill()
            self.process.wait()

    def known_hosts_line(self, key=None):
        return f"[127.0.0.1]:{self.port} {key or self.host_key}\n"

    def client_settings(self, alias="board", **overrides):
        settings = {
            "HostName": "127.0.0.1", "Port": self.port, "User": "jetson",
            "IdentityFile": self.client_key, "UserKnownHostsFile": self.known_hosts,
            "GlobalKnownHostsFile": "/dev/null", **overrides}
        return f"Host {alias}\n" + "".join(f"  {key} {value}\n" for key, value in settings.items())

    def sshd_command(self):
        self.host_key = make_key(self.directory / "host_key").strip()
        self.second_host_key = make_key(self.directory / "host_key_rsa", "-t", "rsa").strip()
        options = [
            *self.sshd_options, f"ListenAddress=127.0.0.1:{self.port}", "PidFile=none",
            f"HostKey={self.directory}/host_key", f"HostKey={self.directory}/host_key_rsa",
            "UsePAM=no", "KbdInteractiveAuthentication=no", "MaxStartups=100"]
        # Newer servers are several programs, and refuse an address after a few failed logins.
        helpers = TOOLS / "usr/lib/openssh"
        for option, helper in (("SshdSessionPath", "sshd-session"), ("SshdAuthPath", "sshd-auth")):
            if tool("sshd").startswith(str(TOOLS)) and (helpers / helper).exists():
                options.append(f"{option}={helpers / helper}")
        if any(Path(place, "sshd-session").exists() for place in (helpers, "/usr/lib/openssh")):
            options.append("PerSourcePenalties=no")
        return [tool("sshd"), "-D", "-e", "-f", "/dev/null", *(f"-o{option}" for option in options)]

    def dropbear_command(self):
        key = self.directory / "host_key"
        printed = subprocess.run([tool("dropbearkey"), "-t", "ed25519", "-f", key], check=True,
                                 capture_output=True, text=True).stdout
        self.host_key = next(line for line in printed.splitlines() if line.startswith("ssh-"))
        return [tool("dropbear"), "-F", "-E", "-r", key, "-p", f"127.0.0.1:{self.port}",
                "-P", "/run/dropbear.pid"]

    def boot(self, command):
        # Only a user namespace can have binary formats of its own.
        has_user_namespace = self.arm_root or os.getuid() != 0
        unshare = ["unshare", "--mount", *(["--user"] if has_user_namespace else [])]
        need(subprocess.run([*unshare, "true"]).returncode == 0, "the right to make namespaces")
        environment = dict(os.environ)
        if self.arm_root:
            environment.update(ARM_ROOT=str(self.arm_root), QEMU=tool("qemu-aarch64-static"))
        log = self.directory / "server.log"
        with open(log, "w") as errors:
            self.process = subprocess.Popen(
                [*unshare, "sh", "-c", 'echo; read go; exec "$@"', "sh",
                 TESTS / "support/boot-board", self.directory, *command],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, env=environment)
        self.process.stdout.readline()
        if has_user_namespace:
            map_ids(self.process.pid)
        self.process.stdin.close()
        wait_until(lambda: self.process.poll() is not None or self.is_listening())
        need(self.process.poll() is None, f"a board, which did not start: {log.read_text()}")

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def shell(self, script):
        """Runs a script as the board's user, in its home, and returns what it printed."""
        user_namespace = ["--user"] if self.arm_root or os.getuid() != 0 else []
        return subprocess.run(
            ["nsenter", "-t", str(self.process.pid), "--mount", *user_namespace, "-S", "1000",
             "-G", "1000", "sh", "-c", f"cd {HOME} && {script}"],
            check=True, stdout=subprocess.PIPE, text=True).stdout

    def share(self, path):
        """Copies a file to where the board's user can read it, and returns its path there."""
        copy = self.directory / "shared" / Path(path).name
        if not copy.exists():
            shutil.copy(path, copy)
        return f"/run/board/shared/{copy.name}"

    def reset(self):
        self.shell("rm -rf ./* ../shared/sanitizer* .cache .local .extra_rc; "
                   "cp ../authorized_keys .ssh/")

    def sanitizer_reports(self):
        return [path.read_text() for path in (self.directory / "shared").glob("sanitizer*")]
