"""The prompt's words, strongest first, each with its push and any attention."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.content import Content

from textclf_tui.display import percent
from textclf_tui.screens.predict.view import View, type_for
from textclf_tui.widgets.labels import Colour
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import meter, plain, widest
from textclf_tui.wording.reasons import LEAST_FULL_WEIGHT, signed, unread_note

if TYPE_CHECKING:
    from textclf.explaining import Explanation

MEASURED_WORDS = 50  # For the width of their column.


class WordsView(View):
    NAME = "Words"

    def __init__(self, colour: Colour) -> None:
        super().__init__(colour)
        self._table = Table()

    def compose(self) -> ComposeResult:
        yield self._table

    def show(self, explanation: Explanation | None) -> None:
        if not (explanation and explanation.words):
            self.say(type_for("each word's push"))
            return
        words = sorted(explanation.words, key=lambda word: -abs(word.weight))
        full = max(abs(words[0].weight), LEAST_FULL_WEIGHT)
        most_attention = max(word.attention or 0 for word in words) or 1
        width = min(max(widest(word.word[:40] for word in words[:MEASURED_WORDS]), 8), 20)
        columns = [
            Column("word", width, "left"),
            Column("push", 6),
            Column("against │ toward ", 17, "center", most=61),
            Column("attention", 9),
            Column("", 4, "left", most=14, optional=1),
        ]
        self._table.columns = columns if explanation.has_attention else columns[:3]

        def cells(row: int) -> list[Cell]:
            word = words[row]
            attention = partial(meter, (word.attention or 0) / most_attention, colour="$accent")
            push = partial(_either_way, word.weight / full)
            return [word.word[:40], signed(word.weight), push, percent(word.attention), attention]

        self._table.show(len(words), cells)
        self._table.move_to(0)
        self.note(plain(unread_note(explanation) or f"log-odds of {explanation.label}"))

    def reset(self, message: Content) -> None:
        self.say(message)

    def say(self, message: Content) -> None:
        self._table.empty = message
        self._table.show(0, lambda row: ())
        self.note(Content())


def _either_way(share: float, width: int) -> Content:
    half = (width - 1) // 2
    bar = "━" * round(abs(share) * half)
    left, right = ("", bar) if share > 0 else (bar, "")
    return Content.assemble((left.rjust(half), "$error"), ("│", "$line"), (right.ljust(half), "$primary"))
