"""The selected row: its whole text, and what the audit thinks of it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from textclf_tui.display import percent
from textclf_tui.screens.audit.wording import Wording
from textclf_tui.screens.data.row_views import RowText, SelectedRow
from textclf_tui.widgets.bars import Bar, Bars
from textclf_tui.widgets.prose import wrapped
from textclf_tui.widgets.text import plain, set_titles

if TYPE_CHECKING:
    from textclf.browsing import Pattern


class WholeText(RowText):
    def prose(self) -> Content:
        return (
            super().prose() if self.row else plain("No row is selected. ← and → change the list.", "$muted")
        )


class Chances(Bars):
    empty = ""

    def draw(self, width: int, height: int) -> list[Content]:
        return super().draw(width, height) or wrapped(plain(self.empty, "$muted"), width)


class Detail(Horizontal):
    def __init__(self) -> None:
        super().__init__()
        self.row_text, self.chances = WholeText(classes="panel"), Chances(classes="panel")

    def compose(self) -> ComposeResult:
        yield from (self.row_text, self.chances)

    def show(self, wording: Wording | None, row: int | None, pattern: Pattern | None = None) -> None:
        title, bars, doubt, selected = plain("Suggestion"), [], Content(), None
        self.chances.empty = ""
        if wording and row is not None:
            review = wording.review
            selected = SelectedRow(row, wording.row_title(row), review.browser.text(row), pattern)
            dropped = review.labelling.dropped[row]
            self.chances.empty = "This row is dropped." if dropped else "None yet. Press l to label the row."
            if opinion := review.opinion(row):
                title = plain("Suggested ") + wording.labels(opinion.suggested)
                bars = [
                    Bar(
                        label,
                        chance,
                        f"{percent(chance):>6}",
                        wording.colour(label),
                        label in opinion.suggested,
                    )
                    for label, chance in opinion.likeliest
                ]
                if chance := review.doubt(row):
                    doubt = plain(f"given label wrong: {chance:.0%}")
        if selected is None or selected != self.row_text.row:
            self.row_text.show(selected)
        set_titles(self.chances, title, doubt)
        self.chances.show(bars)
