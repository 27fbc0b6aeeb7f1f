"""Slow work whose answer may stop mattering before it arrives."""

import threading
from collections.abc import Callable
from typing import TypeVar

from textual.dom import DOMNode

from textclf.errors import TextclfError
from textclf_tui.threads import run_in_thread

ResultT = TypeVar("ResultT")
Cancelled = Callable[[], bool]


class LatestJob:
    """Starting a job cancels the one before it, whose result or failure is then never delivered."""

    def __init__(self, owner: DOMNode) -> None:
        self._owner = owner
        self._ended: threading.Event | None = None

    @property
    def running(self) -> bool:
        return self._ended is not None and not self._ended.is_set()

    def start(
        self,
        work: Callable[[Cancelled], ResultT],
        done: Callable[[ResultT], object],
        failed: Callable[[TextclfError], object],
    ) -> None:
        self.cancel()
        self._ended = ended = threading.Event()

        def unless_cancelled(callback: Callable[..., object]) -> Callable[[object], None]:
            def deliver(value: object) -> None:
                if not ended.is_set():
                    ended.set()
                    callback(value)

            return deliver

        app = self._owner.app

        def cancelled() -> bool:
            return ended.is_set() or not app.is_running

        run_in_thread(self._owner, lambda: work(cancelled), unless_cancelled(done), unless_cancelled(failed))

    def cancel(self) -> None:
        if self._ended:
            self._ended.set()
