"""The rows behind the scores in view, which are read only when some box needs them."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from textual.content import Content

from textclf.errors import TextclfError
from textclf.sessions import Session
from textclf_tui.screens.evaluate.splits import Scored
from textclf_tui.widgets.labels import Colour
from textclf_tui.widgets.text import hinted, key_hint, plain

if TYPE_CHECKING:
    from textclf.evaluating.mistakes import SplitReview

BACK = key_hint("esc", "go back", "app.simulate_key('escape')")


class RowSource:
    def __init__(self, session: Session, scored: Scored, colour: Colour) -> None:
        self.session, self.scored, self.colour = session, scored, colour
        self._review: SplitReview | None = None
        self._reading = threading.Lock()

    def review(self) -> SplitReview:
        """Slow the first time: not for the app's thread."""
        from textclf.evaluating.mistakes import SplitReview

        with self._reading:
            if self._review is None:
                self._review = SplitReview.of(self.session, self.scored.split, self.scored.epoch)
            return self._review


def why_not(error: TextclfError, *hints: Content) -> Content:
    return Content("\n").join([plain(error.title, "$warning"), hinted(error.cause, *hints, BACK)])
