"""The table of the list on show: its rows, or the edits."""

from __future__ import annotations

from functools import cache, partial
from time import localtime, strftime
from typing import TYPE_CHECKING

from textual.content import Content

from textclf import reviewing
from textclf_tui.screens.audit.wording import MARKS, Wording
from textclf_tui.screens.data.cells import NO_LABEL, excerpt
from textclf_tui.screens.data.table import split_cell
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import plain, widest

if TYPE_CHECKING:
    from textclf.browsing import Pattern
    from textclf.edits.records import Edit
    from textclf.reviewing import Worklist

END = plain("End of the list", "italic $muted")
REMEMBERED_ROWS = 500


class WorkTable(Table):
    """A list ends with a line that has no row, so that one key too many edits nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.worklist: Worklist | None = None
        self._wording: Wording | None = None
        self._pattern: Pattern | None = None
        self._edits: list[Edit] = []
        self._remembered: dict[int, list[Cell]] = {}

    @property
    def row(self) -> int | None:
        if self.worklist and self.cursor < len(self.worklist):
            return int(self.worklist.rows[self.cursor])
        return self._first_row(edit) if (edit := self.edit) else None

    @property
    def edit(self) -> Edit | None:
        return self._edits[self.cursor] if self._edits else None

    @property
    def in_view(self) -> range:
        top = min(self.scroll_offset.y, self.cursor)
        return range(top, max(top + self._page_height, self.cursor + 1))

    def show_rows(self, wording: Wording | None, worklist: Worklist | None, pattern: Pattern | None) -> None:
        self._wording, self.worklist, self._pattern, self._edits = wording, worklist, pattern, []
        self._fill(len(worklist) + 1 if worklist else 0)

    def show_edits(self, wording: Wording) -> None:
        self._wording, self.worklist, self._edits = wording, None, wording.review.editor.edits[::-1]
        self._fill(len(self._edits))

    def go_to(self, place: int) -> None:
        """Keeps the next rows in view too, for those who read ahead."""
        self.cursor = max(min(place + self._page_height // 2, self.count - 1), 0)
        self._reveal_cursor()
        self.move_to(place)

    def on_resize(self) -> None:
        self._fill(self.count)

    def _fill(self, count: int) -> None:
        self._remembered = {}
        if self._wording:
            self.columns = self._columns(self._wording)
        self.show(count, self._line_cells)

    def _columns(self, wording: Wording) -> list[Column]:
        review, width = wording.review, self.size.width
        text = Column("Text", width // 3, "left", most=width)
        if self._edits:
            return [Column("When", 12, "left"), Column("Edit", width * 2 // 5, "left"), text]
        labels = widest(review.labelling.labels) * (1 + review.labelling.multilabel)
        labels = min(max(labels, 7 if review.source.labelled.all() else len(NO_LABEL)), width // 5, 36)
        beside = [Column("Suggested", max(labels, 9), "left", optional=1), Column("", 4, optional=2)]
        return [
            Column("", 1),
            Column("#", max(len(f"{len(review.source):,}"), 2), optional=3),
            Column("Split", 5, "left"),
            Column("Label", labels, "left"),
            *(
                [Column("Alike", 5), Column("", 1)]
                if isinstance(self.worklist, reviewing.GroupList)
                else beside
            ),
            text,
        ]

    def _line_cells(self, place: int) -> list[Cell]:
        if place not in self._remembered and self._wording:
            if len(self._remembered) > REMEMBERED_ROWS:
                self._remembered.clear()
            self._remembered[place] = self._cells_at(self._wording, place)
        return self._remembered[place]

    def _cells_at(self, wording: Wording, place: int) -> list[Cell]:
        review, worklist = wording.review, self.worklist
        if worklist is None:
            row = self._first_row(edit := self._edits[place])
            when = plain(strftime("%b %d %H:%M", localtime(edit.time)), "$muted")
            return [when, wording.edit(edit), "" if row is None else partial(excerpt, review.browser, row)]
        if place == len(worklist):
            return [*[""] * (len(self.columns) - 1), END]
        row = int(worklist.rows[place])
        state = wording.state(row)
        style = "strike $muted" if state == "dropped" else "" if worklist.open[place] else "$muted"
        return [
            MARKS[state],
            plain(f"{row + 1:,}", "$muted"),
            split_cell(review.split(row)),
            wording.labels(review.labels(row)),
            *(_in_group(worklist, place) or _suggestion(wording, row)),
            cache(lambda width: excerpt(review.browser, row, width, self._pattern).stylize_before(style)),
        ]

    def _first_row(self, edit: Edit) -> int | None:
        if self._wording and len(rows := self._wording.review.rows_of(edit, most=1)):
            return int(rows[0])
        return None


def _in_group(worklist: Worklist, place: int) -> list[Content]:
    """A group's likeness, and a bracket that joins its rows."""
    if not isinstance(worklist, reviewing.GroupList):
        return []
    group = worklist.groups[place]
    first = place == 0 or worklist.groups[place - 1] != group
    last = place + 1 == len(worklist) or worklist.groups[place + 1] != group
    alike = f"{int(worklist.similarities[group] * 100)}%" if first else ""
    return [plain(alike, "$muted"), plain("╭" if first else "╰" if last else "│", "$secondary")]


def _suggestion(wording: Wording, row: int) -> list[Content]:
    if not (opinion := wording.review.opinion(row)):
        return [Content(), Content()]
    if wording.review.labelling.multilabel:
        return [wording.change(wording.review.labels(row), opinion.suggested), Content()]
    chance = dict(opinion.likeliest).get(opinion.suggested[0], 0)
    return [wording.labels(opinion.suggested), plain(f"{chance:.0%}", "$muted")]
