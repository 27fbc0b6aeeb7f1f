"""The table of rows."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message

from textclf.browsing import Query, SortKey
from textclf_tui.screens.data.cells import NO_LABEL, Colour, excerpt, label_cell
from textclf_tui.widgets.table import GAP, Cell, Column, Table
from textclf_tui.widgets.text import widest

if TYPE_CHECKING:
    from textclf.browsing import Browser, Selection

HEADINGS: dict[SortKey, str] = {
    "row": "#",
    "split": "Split",
    "label": "Label",
    "length": "Length",
    "text": "Text",
}
WIDE = 100  # Columns from which there is room for the lengths.
REMEMBERED_ROWS = 1000
_SHORT_SPLITS = {"validation": "valid", "unlabelled": "–"}


class RowTable(Table):
    """A place is a line of the table; a row is a position in the data set."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select", "Full row", show=False, tooltip="Show the row and its tokens at full size")
    ]

    @dataclass
    class SortAsked(Message):
        key: SortKey

    def __init__(self, colour: Colour) -> None:
        super().__init__()
        self._colour = colour
        self.browser: Browser | None = None
        self.selection: Selection | None = None
        self._label_width = 0
        self._keys: list[SortKey] = []
        self._remembered: dict[int, dict[SortKey, Cell]] = {}

    @property
    def row(self) -> int | None:
        return int(self.selection.rows[self.cursor]) if self.selection else None

    def show_rows(self, browser: Browser | None, selection: Selection | None, row: int | None = None) -> None:
        """Select `row` if it is there, and else the first."""
        if browser and browser is not self.browser:
            dataset = browser.dataset
            width = widest(dataset.labels) * (2 if dataset.task == "multilabel" else 1)
            self._label_width = max(width, len("Label▲"), 0 if dataset.labelled.all() else len(NO_LABEL))
        self.browser, self.selection, self._remembered = browser, selection, {}
        self._choose_columns()
        height = self.cursor - self.scroll_offset.y
        self.show(len(selection) if selection else 0, self._row_cells)
        self.go_to((selection.place_of(row) if selection and row is not None else None) or 0, height)

    def go_to(self, place: int, lines_above: int) -> None:
        self.scroll_to(y=max(place - lines_above, 0), animate=False, immediate=True, force=True)
        self.move_to(place)
        self.post_message(self.Highlighted(self.cursor))

    def on_resize(self) -> None:
        self._choose_columns()
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        offset, edge = event.get_content_offset(self), 0
        if offset is not None and offset.y == 0 and self.count:
            for key, column in zip(self._keys, self.columns, strict=True):
                edge += column.width + GAP
                if offset.x < edge or key == "text":
                    self.post_message(self.SortAsked(key))
                    return

    def _choose_columns(self) -> None:
        query, width = self.selection.query if self.selection else Query(), self.size.width
        rows = len(self.browser.dataset) if self.browser else 0
        arrow = "▼" if query.descending else "▲"
        titles = {key: title + arrow * (key == query.sort) for key, title in HEADINGS.items()}
        columns: dict[SortKey, Column] = {
            "row": Column(titles["row"], max(len(f"{rows:,}"), 2)),
            "split": Column(titles["split"], len(titles["split"]), "left"),
            "label": Column(titles["label"], min(self._label_width, width // 4, 32), "left"),
            "length": Column(titles["length"], 7),
            "text": Column(titles["text"], 1, "left", most=max(width, 1)),
        }
        if width < WIDE and query.sort != "length":
            del columns["length"]
        self._keys, self.columns = list(columns), list(columns.values())

    def _row_cells(self, place: int) -> list[Cell]:
        if place not in self._remembered and self.browser and self.selection:
            if len(self._remembered) > REMEMBERED_ROWS:
                self._remembered.clear()
            self._remembered[place] = self._cells_of(self.browser, self.selection, place)
        return [self._remembered[place][key] for key in self._keys]

    def _cells_of(self, browser: Browser, selection: Selection, place: int) -> dict[SortKey, Cell]:
        row = int(selection.rows[place])
        return {
            "row": Content.styled(f"{row + 1:,}", "$muted"),
            "split": split_cell(browser.split(row) or ""),
            "label": label_cell(browser, row, self._colour),
            "length": cache(lambda _: Content.styled(_amount(browser.length(row)), "$muted")),
            "text": cache(partial(excerpt, browser, row, pattern=selection.pattern)),
        }


def split_cell(split: str) -> Content:
    return Content.styled(_SHORT_SPLITS.get(split, split), "$muted" if split == "train" else "")


def _amount(length: int) -> str:
    return f"{length:,}" if length < 1e6 else f"{length / 1e6:.1f}M"
