"""The real command on a pseudo-terminal, for the tests and the benchmark."""

import contextlib
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import threading
import time
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("textclf-tui"))
ENTER, UP, DOWN, HOME = "\r", "\x1b[A", "\x1b[B", "\x1b[H"
_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Terminal:
    def __init__(self, *arguments, size=(120, 36), command=(COMMAND,), environment=()):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        self.chunks = []  # When each arrived, and its bytes.
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=inherited | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | dict(environment),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self._closing = threading.Event()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def output(self, since=0):
        return b"".join(data for _, data in self.chunks[since:])

    def press(self, keys, until=None):
        """Type, and wait for a pattern to be painted. Returns when it was."""
        since = len(self.chunks)
        os.write(self._master, keys.encode())
        return self.wait_for(until, since) if until else None

    def wait_for(self, pattern, since=0, timeout=90):
        deadline, seen, text = time.monotonic() + timeout, since, ""
        while time.monotonic() < deadline:
            if len(self.chunks) > seen:
                seen = len(self.chunks)
                text = _SEQUENCE.sub("", self.output(since).decode(errors="replace"))
                if re.search(pattern, text):
                    return self.chunks[seen - 1][0]
            elif not self._reader.is_alive():
                break
            time.sleep(0.005)
        raise TimeoutError(f"{pattern!r} was not painted. The last of the output: {text[-2000:]}")

    def hang_up(self):
        if not self._closing.is_set():
            self._closing.set()
            self._reader.join()
            os.close(self._master)

    def _read(self):
        with contextlib.suppress(OSError):
            while not self._closing.is_set():
                if select.select([self._master], [], [], 0.1)[0]:
                    if not (data := os.read(self._master, 1 << 16)):
                        return
                    self.chunks.append((time.perf_counter(), data))

    def set_up_run(self, model, epochs):
        """Fill in the Train form by its keys, once the data is on the screen."""
        from textclf_tui.screens.train.choices import PRESETS

        self.press("2", until="Next run")
        self.press(ENTER, until="Choose")
        self.press(HOME + DOWN * list(PRESETS).index(model) + ENTER, until="Change")
        self.press(DOWN * 2, until="Most passes")
        self.press(ENTER, until="OK")
        self.press(f"{epochs}{ENTER}", until=rf"{epochs} \*")
