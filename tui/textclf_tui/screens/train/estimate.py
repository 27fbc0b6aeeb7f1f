"""Keeps an estimate of the next run's time in step with the data and the settings."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.dom import DOMNode

from textclf import training
from textclf.settings import Settings
from textclf_tui.jobs import LatestJob

if TYPE_CHECKING:
    from textclf.data import Dataset


class Estimate:
    def __init__(self, owner: DOMNode, changed: Callable[[], object]) -> None:
        self._job, self._changed = LatestJob.for_a_model(owner), changed
        self._subject: tuple[Dataset, Settings] | None = None
        self._seconds: float | None = None

    def wording(self, dataset: Dataset, settings: Settings) -> str:
        """Empty until it has been worked out, off the app's thread."""
        if self._subject != (dataset, settings):
            self._subject, self._seconds = (dataset, settings), None
            # Whatever spoils an estimate, such as a missing device, is reported when the run is started.
            self._job.start(
                lambda _: training.estimate_seconds(dataset, settings), self._found, lambda _: None
            )
        return "" if self._seconds is None else f"takes about {_roughly(self._seconds)}"

    def _found(self, seconds: float | None) -> None:
        self._seconds = seconds
        self._changed()


def _roughly(seconds: float) -> str:
    amount, unit = next(
        (seconds / size, unit)
        for size, unit in ((3600, "h"), (60, "min"), (1, "s"))
        if seconds >= 1.5 * size or size == 1
    )
    return f"{max(round(amount), 1) if amount < 15 else 5 * round(amount / 5)} {unit}"
