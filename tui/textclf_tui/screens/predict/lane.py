"""Work for a model, one job at a time and off the app's thread."""

from collections.abc import Callable
from typing import TypeVar

from textual.dom import DOMNode

from textclf.errors import TextclfError
from textclf_tui.threads import run_in_thread

ResultT = TypeVar("ResultT")
Cancelled = Callable[[], bool]


class Lane:
    """A new job cancels the one under way and waits for it to end, so that fast typing piles nothing up."""

    def __init__(self, owner: DOMNode, failed: Callable[[TextclfError], object]) -> None:
        self._owner, self._failed = owner, failed
        self._newest: Callable[[], None] | None = None
        self.busy = False

    def start(self, work: Callable[[Cancelled], ResultT], done: Callable[[ResultT], object]) -> None:
        app = self._owner.app

        def cancelled() -> bool:
            return self._newest is not begin or not app.is_running

        def ended(deliver: Callable[[], object]) -> None:
            self.busy = False
            if not cancelled():
                deliver()
            elif self._newest and app.is_running:
                self._newest()

        def begin() -> None:
            self.busy = True
            run_in_thread(
                self._owner,
                lambda: work(cancelled),
                lambda result: ended(lambda: done(result)),
                lambda error: ended(lambda: self._failed(error)),
                daemon=False,
            )

        self._newest = begin
        if not self.busy:
            begin()

    def cancel(self) -> None:
        self._newest = None
