"""The process that a search trains in. Run as a program, it is that process.

A thread could not be left behind in the middle of an import when time is up, nor be killed alone when memory
runs out, and it would take the interpreter from the screen.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from textclf.errors import TextclfError, TrainingError
from textclf.processes import start_python
from textclf.training.plan import Plan

Arguments = ParamSpec("Arguments")
ResultT = TypeVar("ResultT")


class Worker:
    def __init__(self, plan: Plan) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = start_python(__name__, [str(theirs.fileno())], pass_fds=[theirs.fileno()])
        self._pending: dict[int, Future[Any]] = {}
        self._numbers = count()
        self._death: TextclfError | None = None
        self._settling = threading.Lock()
        self._listener = threading.Thread(target=self._listen, name="textclf-search-replies", daemon=True)
        self._listener.start()
        self._send(plan)

    @property
    def is_alive(self) -> bool:
        return self._death is None

    def submit(
        self,
        task: Callable[Concatenate[Plan, Arguments], ResultT],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Future[ResultT]:
        """Each task has its own thread, so one that nobody waits for any more holds up no other."""
        future: Future[ResultT] = Future()
        number = next(self._numbers)
        with self._settling:
            if self._death:
                future.set_exception(self._death)
            self._pending[number] = future
        self._send((number, task, arguments, named))
        return future

    def kill(self) -> None:
        self._process.kill()
        self._listener.join()
        self._pipe.close()

    def _send(self, message: object) -> None:
        with suppress(OSError):  # It has died, which the listener reports.
            self._pipe.send(message)

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                number, result, failure = self._pipe.recv()
                future = self._pending.pop(number)
                future.set_exception(TextclfError(*failure)) if failure else future.set_result(result)
        status = self._process.wait()
        cause = f"it ended with status {status}"
        if status == -signal.SIGKILL:
            cause = "it was killed, as happens when memory runs out"
        with self._settling:
            self._death = TrainingError("The training process died", cause)
            for future in self._pending.values():
                future.set_exception(self._death)


def _serve(pipe: Connection) -> None:
    # A scheduler signals every process of a job, and the search still needs this one to test its winner.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("500")  # If memory runs out, spare the search itself.
    plan, replying = pipe.recv(), threading.Lock()

    def perform(number: int, task: Callable[..., object], arguments: Any, named: Any) -> None:
        result, failure = None, None
        try:
            result = task(plan, *arguments, **named)
        except Exception as raised:
            error = TextclfError.wrap(raised)
            failure = error.title, error.cause, error.advice
        with replying:
            pipe.send((number, result, failure))

    while True:
        threading.Thread(target=perform, args=pipe.recv()).start()


if __name__ == "__main__":
    try:
        _serve(Connection(int(sys.argv[1])))
    finally:
        os._exit(1)  # The search has gone, and so must a trial that is under way.
