"""The training rows nearest to the prompt."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from textclf import explaining
from textclf_tui.jobs import Cancelled, LatestJob
from textclf_tui.screens.predict.history import label_column
from textclf_tui.screens.predict.view import View, type_for
from textclf_tui.widgets.labels import Colour, named
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import plain

if TYPE_CHECKING:
    from textclf.data import Dataset
    from textclf.explaining import Neighbour, Neighbours
    from textclf.prediction import Predictor

ROWS = 20
SHOWN_CHARACTERS = 1000


class NearestView(View):
    NAME = "Nearest"

    def __init__(self, colour: Colour) -> None:
        super().__init__(colour)
        self._notice, self._table, self._detail = Static(id="fallback"), Table(), Static(id="neighbour")
        self._reading, self._searching = LatestJob.for_a_model(self), LatestJob.for_a_model(self)
        self._model: Predictor | None = None
        self._neighbours: Neighbours | None = None
        self._data_tried: Dataset | None = None
        self._rows: list[Neighbour] = []
        self._text = ""

    def compose(self) -> ComposeResult:
        yield from (self._notice, self._table, self._detail)

    @property
    def picked(self) -> str | None:
        return self._rows[self._table.cursor].text if self._rows else None

    def follow(self, model: Predictor, text: str) -> None:
        self._text = text
        before, data = self._neighbours, self.workbench.dataset
        if before is not None and before.notice and data is not None and data is not self._data_tried:
            before = self._model = None  # The missing data may have been opened since.
        if not (self._model and self._model.scorer is model.scorer):
            self._model, self._data_tried = model, data

            def read(cancelled: Cancelled) -> Neighbours:
                kept = None if before is None else before.following(model, cancelled)
                return explaining.Neighbours(model, data, cancelled=cancelled) if kept is None else kept

            if before is None:
                self.say(plain("Reading the training rows…", "$muted"))
            self._reading.start(read, self._read, self.failed)
        self._search()

    def pause(self) -> None:
        self._searching.cancel()

    def reset(self, message: Content) -> None:
        self._reading.cancel()
        self._searching.cancel()
        self._model = self._neighbours = self._data_tried = None
        self._notice.display = False
        self.say(message)

    def say(self, message: Content) -> None:
        self._table.empty = message
        self._show([])

    def on_table_highlighted(self) -> None:
        self._detail.update(plain((self.picked or "")[:SHOWN_CHARACTERS]), layout=False)

    def _read(self, neighbours: Neighbours) -> None:
        self._neighbours = neighbours
        self._notice.update(plain(f"! {neighbours.notice}"))
        self._notice.display = bool(neighbours.notice)
        self._search()

    def _search(self) -> None:
        neighbours, text = self._neighbours, self._text
        if neighbours is None:
            return
        if not text.strip():
            self._searching.cancel()
            self.say(type_for("the rows most like it"))
            return
        self._table.empty = plain("Searching…", "$muted")
        self._table.redraw()
        self.note(plain("searching…"))
        self._searching.start(
            lambda stop: neighbours.nearest([text], ROWS, cancelled=stop)[0], self._found, self.failed
        )

    def _found(self, rows: list[Neighbour]) -> None:
        self._table.empty = plain("No row shares a word with this text.", "$muted")
        self._show(rows)

    def _show(self, rows: list[Neighbour]) -> None:
        self._rows, model, neighbours = rows, self._model, self._neighbours
        self._table.columns = [
            Column("like", 5),
            label_column("label", model.labels if model else [], bool(model and model.task == "multilabel")),
            Column("text", 30, "left", most=400),
            *([Column("row", 7, optional=1)] if rows and rows[0].row else []),
        ]
        self._table.show(len(rows), lambda row: self._cells(rows[row]))
        self._table.move_to(0)
        self.on_table_highlighted()
        self.set_class(bool(rows), "-found")
        kind = "training and validation" if model and model.card.learned_validation else "training"
        if neighbours is not None and neighbours.notice:
            kind = "validation"
        self.note(plain("" if neighbours is None else f"among {len(neighbours):,} {kind} rows"))

    def _cells(self, row: Neighbour) -> list[Cell]:
        number = plain(f"{row.row or 0:,}", "$muted")
        return [f"{row.similarity:.2f}", named(row.label, self.colour), row.text[:400], number]
