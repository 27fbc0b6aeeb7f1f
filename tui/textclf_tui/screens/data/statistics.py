"""Statistics of the open data set, each worked out on a thread when a panel first asks for it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

from textual.content import Content
from textual.dom import DOMNode

from textclf import browsing, encoders
from textclf.errors import TextclfError
from textclf.settings import MODELS, Settings
from textclf_tui.jobs import Cancelled, LatestJob
from textclf_tui.widgets.text import plain

if TYPE_CHECKING:
    from textclf.browsing import Browser, ModelView

NOTE = "italic $muted"
ValueT = TypeVar("ValueT")
_ONE_AT_A_TIME = threading.Lock()  # Leaves a core for the keys, and keeps the peak of memory low.


class OnDemand(Generic[ValueT]):
    def __init__(
        self, owner: DOMNode, work: Callable[[Cancelled], ValueT], settled: Callable[[], object]
    ) -> None:
        self._work, self._settled = work, settled
        self._outcome: ValueT | TextclfError | None = None
        self.job = LatestJob(owner)

    def get(self) -> ValueT | TextclfError | None:
        """None until the work, which the first call starts, is over."""
        if self._outcome is None and not self.job.running:
            self.job.start(self._in_turn, self._settle, self._settle)
        return self._outcome

    def _in_turn(self, cancelled: Cancelled) -> ValueT | None:
        with _ONE_AT_A_TIME, browsing.releasing_memory():
            return None if cancelled() else self._work(cancelled)

    def _settle(self, outcome: ValueT | TextclfError | None) -> None:
        self._outcome = outcome
        self._settled()


class Statistics:
    def __init__(
        self, owner: DOMNode, browser: Browser, settings: Settings, settled: Callable[[], object]
    ) -> None:
        self._owner, self.browser, self._settled = owner, browser, settled
        self.duplicates = OnDemand(owner, lambda _: browser.duplicates, settled)
        self.telling_words = OnDemand(
            owner,
            lambda cancelled: browsing.TellingWords.of(browser.dataset, browser.training_rows, cancelled),
            settled,
        )
        self.settings = settings
        self.model_view = self._model_view(settings)

    def follow(self, settings: Settings) -> None:
        if settings.chosen() != self.settings.chosen():
            self.model_view.job.cancel()
            self.settings, self.model_view = settings, self._model_view(settings)

    def pause(self) -> None:
        """Drop unfinished work. It starts again when a panel next asks."""
        for statistic in (self.duplicates, self.telling_words, self.model_view):
            statistic.job.cancel()

    def _model_view(self, settings: Settings) -> OnDemand[ModelView]:
        browser = self.browser

        def work(_: Cancelled) -> ModelView:
            encoder = None
            if "fine-tuning" in MODELS[settings.model].traits:
                reference = encoders.choose_encoder(settings, browser.dataset.texts, fine_tuning=True)
                encoder = encoders.encoder_at_hand(reference)
            return browsing.ModelView.of(browser.dataset, browser.training_rows, settings, encoder)

        return OnDemand(self._owner, work, self._settled)


def waiting(error: TextclfError | None, doing: str) -> Content:
    """What a panel shows in place of a statistic that it does not have."""
    return plain(str(error), "$error") if error else plain(doing, "$muted")


def caveats(view: ModelView) -> list[Content]:
    """Where a view of the texts is not exactly what training will see."""
    notes = [f"From a sample of {view.rows:,} rows."] * (view.rows < view.population)
    notes += ["In words, until the encoder is downloaded."] * view.awaits_encoder
    return [plain(note, NOTE) for note in notes]
