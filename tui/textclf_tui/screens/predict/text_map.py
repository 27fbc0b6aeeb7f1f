"""A map of the rows that the run was scored on, with the prompt among them."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.content import Content

from textclf import explaining
from textclf_tui.jobs import Cancelled, LatestJob
from textclf_tui.screens.predict.scatter import Scatter
from textclf_tui.screens.predict.view import View
from textclf_tui.widgets.labels import Colour
from textclf_tui.widgets.text import plain

if TYPE_CHECKING:
    from textclf.explaining import TextMap
    from textclf.prediction import Predictor


class MapView(View):
    NAME = "Map"

    def __init__(self, colour: Colour) -> None:
        super().__init__(colour)
        self.scatter = Scatter(colour)
        self._drawing, self._placing = LatestJob.for_a_model(self), LatestJob.for_a_model(self)
        self._model: Predictor | None = None
        self._map: TextMap | None = None
        self._text = ""

    def compose(self) -> ComposeResult:
        yield self.scatter

    @property
    def picked(self) -> str | None:
        return self.scatter.point.text if self.scatter.point else None

    def follow(self, model: Predictor, text: str) -> None:
        self._text = text
        if not (self._model and self._model.scorer is model.scorer):
            self._model = model

            def draw(cancelled: Cancelled) -> TextMap:
                def report(share: float) -> None:
                    with suppress(RuntimeError):  # The app has closed.
                        self.call_later(lambda: None if cancelled() else self._show_progress(share))

                return explaining.TextMap(model, cancelled=cancelled, report=report)

            self._show_progress(0)
            self._drawing.start(draw, self._drawn, self.failed)
        self._place()

    def leave(self) -> None:
        if self._drawing.running:  # With an encoder it would hold a core for many seconds.
            self._drawing.cancel()
            self._model = None

    def reset(self, message: Content) -> None:
        self._drawing.cancel()
        self._model = None
        self.say(message)

    def say(self, message: Content) -> None:
        self._placing.cancel()
        self._map = None
        self.scatter.show((), message)
        self.note(Content())

    def _show_progress(self, share: float) -> None:
        doing = f"Embedding the saved rows… {share:.0%}" if share < 1 else "Laying out the map…"
        if self._map:  # That of the checkpoint before stays in view meanwhile.
            self.note(plain(doing))
        else:
            self.scatter.show((), plain(doing, "$muted"))

    def _drawn(self, text_map: TextMap) -> None:
        self._map = text_map
        self.scatter.show(text_map.points)
        self.note(plain(f"{len(text_map.points):,} saved rows · epoch {text_map.model.epoch}"))
        self._place()

    def _place(self) -> None:
        text_map, text = self._map, self._text
        if text_map and text.strip():
            self._placing.start(lambda _: text_map.place(text), self.scatter.place, self.failed)
        elif text_map:
            self._placing.cancel()
            self.scatter.place(None)
