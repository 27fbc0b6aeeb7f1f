"""The caller's hold on a long job: hearing how far it is, and stopping it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from textclf.cancelling import Cancelled, stop_if

Progress = Callable[[str, float], None]  # What is being done, and the share of the whole job that is done.
ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")


@dataclass(frozen=True)
class Watch:
    """Both may be called from any thread."""

    cancelled: Cancelled = None
    progress: Progress | None = None

    def check(self) -> None:
        stop_if(self.cancelled)

    def checking(self, work: Callable[[ItemT], ResultT]) -> Callable[[ItemT], ResultT]:
        def checked(item: ItemT) -> ResultT:
            self.check()
            return work(item)

        return checked

    def tell(self, doing: str, done: float) -> None:
        self.check()
        if self.progress:
            self.progress(doing, done)

    def within(self, start: float, end: float) -> Progress:
        """For a part of the job, which counts from 0 to 1 by itself."""
        return lambda doing, done: self.tell(doing, start + done * (end - start))
