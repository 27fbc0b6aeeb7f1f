"""Running the audit off the app's thread, and again as labels come in."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from textual.timer import Timer

from textclf import browsing, reviewing
from textclf.errors import TextclfError
from textclf_tui.jobs import Cancelled, LatestJob
from textclf_tui.run_data import division
from textclf_tui.screens.pane import Pane

if TYPE_CHECKING:
    from textclf.data import Dataset
    from textclf.reviewing import Audited, Judgement, Review
    from textclf.reviewing.worklists import GroupList

ResultT = TypeVar("ResultT")
TICK_SECONDS = 0.5
LEAST_REST_SECONDS, LONGEST_YIELD_SECONDS = 0.3, 2.0


class Auditor:
    def __init__(
        self, pane: Pane, changed: Callable[[], object], judged: Callable[[Judgement], object]
    ) -> None:
        self._pane, self._workbench, self._changed, self._judged = pane, pane.workbench, changed, judged
        self._job = LatestJob(pane)
        self._ticks = pane.set_interval(TICK_SECONDS, self._tick, pause=True)
        self._rest: Timer | None = None
        self._progress = ["", ""]  # A job keeps its own, so that a cancelled one writes to nobody.
        self._divided_by: object = None
        self._judged_with: object = None
        self._seconds = 0.0
        self.dataset: Dataset | None = None
        self.review: Review | None = None
        self.error: TextclfError | None = None

    @property
    def progress(self) -> str:
        """What is being done, or nothing."""
        return " ".join(self._progress).strip() if self._job.running else ""

    def close(self) -> None:
        self._job.cancel()
        self.dataset = self.review = self.error = None

    def follow(self) -> None:
        """Audit the open data as the Train form divides it, unless that is done."""
        dataset, store = self._workbench.dataset, self._workbench.store
        if dataset is not None and dataset is not self.dataset:
            self.dataset = dataset
            self._start("Reading the edits…", lambda *_: reviewing.Review(dataset, store), self._opened)
        elif self.review and self._divided_by != division(self._workbench.settings):
            self.run_again()

    def run_again(self) -> None:
        if self.review:
            self.review.start_again()
            self._divided_by = division(self._workbench.settings)
            self._judge(self.review, "Auditing…", self._find_copies)
        else:
            self.close()
            self.follow()

    def refresh_soon(self) -> None:
        """Learn from rows labelled since the last audit, resting for as long as that one took."""
        if self._rest is None and self._is_stale():
            self._rest = self._pane.set_timer(max(self._seconds, LEAST_REST_SECONDS), self._refresh)

    def _is_stale(self) -> bool:
        review = self.review
        return bool(review and review.judgement and self._judged_with != _taught(review))

    def _refresh(self) -> None:
        self._rest = None
        if self.review and self._is_stale() and not self._job.running:
            self._judge(self.review, "Learning from the new labels…", lambda _: None)

    def _opened(self, review: Review) -> None:
        self.review = review
        self.run_again()

    def _judge(self, review: Review, doing: str, then: Callable[[Audited], object]) -> None:
        edits, settings = list(review.editor.edits), self._workbench.settings
        threads = 1 if "unlabelled" in review.lists else self._threads()  # A refresh leaves the keys a core.
        self._judged_with, began = _taught(review), time.monotonic()

        def divided(audited: Audited) -> None:
            review.take_splits(audited)  # Rows can be searched and edited while the labels are judged.
            self._start(doing, partial(audited.judge, threads), done)

        def done(judgement: Judgement) -> None:
            self._seconds = time.monotonic() - began
            self._judged(judgement)
            then(judgement.audited)

        self._start(doing, lambda *_: reviewing.Audited(review.source, edits, settings), divided)

    def _find_copies(self, audited: Audited) -> None:
        def done(lists: dict[str, GroupList]) -> None:
            for name, groups in lists.items():
                if self.review:
                    self.review.add_list(name, groups)

        self._start("Looking for copies…", partial(audited.copies, self._threads()), done)

    def _threads(self) -> int:
        return 1 if self._workbench.runs.trainer.busy else self._workbench.settings.threads

    def _start(
        self,
        doing: str,
        work: Callable[[Cancelled, Callable[[str, float], None]], ResultT],
        done: Callable[[ResultT], object],
    ) -> None:
        self._progress = progress = [doing, ""]
        self.error = None

        def tell(_: str, share: float) -> None:
            progress[1] = f"{share:.0%}"

        def run(cancelled: Cancelled) -> ResultT:
            with browsing.releasing_memory():
                return work(partial(self._yield_to_training, threading.local(), cancelled), tell)

        def ended(result: ResultT) -> None:
            done(result)
            self.refresh_soon()
            self._changed()

        self._job.start(run, ended, self._failed)
        self._ticks.resume()
        self._changed()

    def _yield_to_training(self, thread: threading.local, cancelled: Cancelled) -> bool:
        """While a run trains, each of the audit's threads rests for as long as it has worked."""
        now = time.thread_time()
        worked, thread.checked = now - getattr(thread, "checked", now), now
        if self._workbench.runs.trainer.busy:
            time.sleep(min(worked, LONGEST_YIELD_SECONDS))
        return cancelled()

    def _failed(self, error: TextclfError) -> None:
        """It is shown in the pane: a dialog would take keys that were meant for the rows."""
        self.error = error
        self._changed()

    def _tick(self) -> None:
        if not self._job.running:
            self._ticks.pause()
        elif self._pane.display:
            self._changed()


def _taught(review: Review) -> object:
    """Changes when there is something new to learn about the unlabelled rows."""
    labelling = review.labelling
    if review.source.labelled.all():
        return None
    return hash((labelling.labelled.tobytes(), labelling.targets[labelling.newly_labelled].tobytes()))
