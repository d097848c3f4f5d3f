"""Runs gpremote on a terminal of its own, and types at it."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios

PATIENCE_S = 60


class Terminal:
    def __init__(self, gpremote, *arguments, columns=100, env=None):
        self.master, slave = pty.openpty()
        self.resize(columns)
        self.text = ""
        self.seen = 0
        self.process = subprocess.Popen(
            gpremote.command(*arguments), stdin=slave, stdout=slave, stderr=slave,
            cwd=gpremote.directory, env={**gpremote.environment, "TERM": "xterm", **(env or {})},
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    def resize(self, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))

    def type(self, text):
        os.write(self.master, text.encode())

    def read(self):
        """Returns False once the terminal has been closed."""
        assert select.select([self.master], [], [], PATIENCE_S)[0], self.text
        try:
            self.text += os.read(self.master, 65536).decode(errors="replace")
        except OSError:
            return False
        return True

    def expect(self, wanted):
        while wanted not in self.text[self.seen:]:
            assert self.read(), self.text
        self.seen = self.text.index(wanted, self.seen) + len(wanted)

    def wait(self):
        while self.read():
            pass
        return self.process.wait()
