"""Keeps an estimate of the next run's time in step with the data and the settings."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.dom import DOMNode

from textclf import training
from textclf.settings import Settings
from textclf_tui.threads import run_in_thread

if TYPE_CHECKING:
    from textclf.data import Dataset


class Estimate:
    def __init__(self, owner: DOMNode, changed: Callable[[], object]) -> None:
        self._owner, self._changed = owner, changed
        self._subject: tuple[Dataset, Settings] | None = None
        self._seconds: float | None = None
        self._working = False

    def wording(self, dataset: Dataset, settings: Settings) -> str:
        """Empty until it has been worked out, off the app's thread."""
        if self._subject != (dataset, settings):
            if not self._working:
                self._work_out(dataset, settings)
            return ""
        return "" if self._seconds is None else f"takes about {_roughly(self._seconds)}"

    def _work_out(self, dataset: Dataset, settings: Settings) -> None:
        def done(seconds: float | None) -> None:
            self._subject, self._seconds, self._working = (dataset, settings), seconds, False
            self._changed()

        self._working = True
        # Whatever spoils an estimate, such as a missing device, is reported when the run is started.
        run_in_thread(
            self._owner,
            lambda: training.estimate_seconds(dataset, settings),
            done,
            lambda _: done(None),
            daemon=False,
        )


def _roughly(seconds: float) -> str:
    amount, unit = next(
        (seconds / size, unit)
        for size, unit in ((3600, "h"), (60, "min"), (1, "s"))
        if seconds >= 1.5 * size or size == 1
    )
    return f"{max(round(amount), 1) if amount < 15 else 5 * round(amount / 5)} {unit}"
