"""Slow work whose answer may stop mattering before it arrives."""

from collections.abc import Callable
from functools import partial
from typing import Self, TypeVar

from textual.dom import DOMNode

from textclf.errors import TextclfError
from textclf_tui.threads import run_in_thread

ResultT = TypeVar("ResultT")
Cancelled = Callable[[], bool]


class LatestJob:
    """Starting a job cancels the one before it, whose result or failure is then never delivered.

    With `in_turn` it also waits for that one to end, so that a held key piles nothing up.
    """

    def __init__(self, owner: DOMNode, *, in_turn: bool = False, daemon: bool = True) -> None:
        self._owner, self._in_turn, self._daemon = owner, in_turn, daemon
        self._awaited: Callable[[], None] | None = None  # It begins the job whose answer is wanted.
        self._threads = 0

    @classmethod
    def for_a_model(cls, owner: DOMNode) -> Self:
        """It may use torch, so the app's exit waits for it: see `run_in_thread`."""
        return cls(owner, in_turn=True, daemon=False)

    @property
    def running(self) -> bool:
        return self._awaited is not None

    def start(
        self,
        work: Callable[[Cancelled], ResultT],
        done: Callable[[ResultT], object],
        failed: Callable[[TextclfError], object],
    ) -> None:
        app = self._owner.app

        def cancelled() -> bool:
            return self._awaited is not begin or not app.is_running

        def begin() -> None:
            self._threads += 1
            replies = partial(ended, done), partial(ended, failed)
            run_in_thread(self._owner, lambda: work(cancelled), *replies, daemon=self._daemon)

        def ended(deliver: Callable[..., object], value: object) -> None:
            self._threads -= 1
            if not cancelled():
                self._awaited = None
                deliver(value)
            elif self._in_turn and self._awaited and app.is_running:
                self._awaited()

        self._awaited = begin
        if not (self._in_turn and self._threads):
            begin()

    def cancel(self) -> None:
        self._awaited = None
