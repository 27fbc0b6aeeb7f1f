"""The most confused pairs of classes, which say more than a matrix that does not fit."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from textclf.analysis.scores import ConfusedPair, Scores
from textclf_tui.display import percent
from textclf_tui.widgets.labels import Colour
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import hinted, key_hint, plain, set_titles, widest


class PairTable(Table):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "enter", "select", "Rows", tooltip="List the rows of this pair, most confident mistake first"
        ),
    ]

    def __init__(self) -> None:
        matrix = key_hint("c", "see the matrix", "app.simulate_key('c')")
        super().__init__(empty=hinted("No row is taken for another class.", matrix), classes="panel")
        self._pairs: list[ConfusedPair] = []

    @property
    def pair(self) -> tuple[str, str] | None:
        """The cursor's true and predicted class."""
        return (self._pairs[self.cursor].true, self._pairs[self.cursor].predicted) if self._pairs else None

    def show_scores(self, scores: Scores, colour: Colour) -> None:
        self._pairs = pairs = scores.confused_pairs()
        name_width = widest(scores.per_class)
        self.columns = [
            Column("true", 9, "left", most=name_width),
            Column("predicted", 9, "left", most=name_width),
            Column("rows", len(f"{scores.rows:,}") + 1),
            Column("of class", 8),
        ]

        def cells(row: int) -> list[Cell]:
            pair = pairs[row]
            names = (plain(name, colour(name)) for name in (pair.true, pair.predicted))
            return [*names, plain(f"{pair.rows:,}", "bold"), percent(pair.share)]

        wrong = sum(pair.rows for pair in pairs)
        set_titles(self, plain("Most confused"), plain(f"pairs {len(pairs):,} · rows {wrong:,}"))
        self.show(len(pairs), cells)
