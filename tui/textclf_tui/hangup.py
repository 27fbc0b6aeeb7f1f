"""Outliving the terminal: a run goes on when the connection drops."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO


class _Unbreakable:
    """A stream whose writes cannot fail. They start to just before the hang-up signal arrives."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def surviving_hangup(on_hangup: Callable[[], object] | None = None) -> Iterator[None]:
    """Inside this, SIGHUP sends what went to the terminal to the null device, then calls `on_hangup`.

    Enter it on the main thread, and wait for the run inside it. Output that goes to a file is left alone.
    """
    on_terminal = [descriptor for descriptor in (0, 1, 2) if os.isatty(descriptor)]

    def hang_up(*_: object) -> None:
        null = os.open(os.devnull, os.O_RDWR)
        for descriptor in on_terminal:
            os.dup2(null, descriptor)
        os.close(null)
        if on_hangup:
            on_hangup()

    streams = {name: getattr(sys, name) for name in ("stdout", "stderr", "__stdout__", "__stderr__")}
    guarded = {name: stream for name, stream in streams.items() if stream and stream.isatty()}
    for name, stream in guarded.items():
        setattr(sys, name, _Unbreakable(stream))
    previous = signal.signal(signal.SIGHUP, hang_up)
    try:
        yield
    finally:
        signal.signal(signal.SIGHUP, previous)
        for name, stream in guarded.items():
            setattr(sys, name, stream)
