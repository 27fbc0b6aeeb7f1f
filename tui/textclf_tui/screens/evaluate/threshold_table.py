"""Each label's threshold, with the precision, recall and coverage that it gives on validation."""

from collections.abc import Mapping

from textual.content import Content

from textclf.analysis.targets import Outcome, Target
from textclf_tui.display import percent
from textclf_tui.widgets.labels import Colour
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import meter, plain, widest
from textclf_tui.wording.scores import percent_range, target_mark, target_text, threshold_text

ALL = "all labels"


class ThresholdTable(Table):
    """The first row is all labels together."""

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.labels: list[str | None] = [None]

    @property
    def label(self) -> str | None:
        return self.labels[self.cursor]

    def show_message(self, message: Content) -> None:
        self.labels, self.empty = [None], message
        self.show(0, lambda row: ())

    def show_outcome(
        self,
        outcome: Outcome,
        thresholds: Mapping[str, float | None],
        targets: Mapping[str, Target],
        colour: Colour,
    ) -> None:
        self.labels = [None, *thresholds]
        name_width = widest([ALL, *thresholds])
        self.columns = [
            Column("label", min(name_width, 16), "left", most=name_width),
            Column("threshold", 9),
            Column("", 8, "left", most=30, optional=4),
            Column("precision", 9),
            Column("95%", 9, "left", optional=2),
            Column("recall", 6),
            Column("95%", 9, "left", optional=3),
            Column("coverage", 8),
            *([Column("target", 15, "left", optional=1)] if any(map(target_text, targets.values())) else []),
        ]
        values = set(thresholds.values())

        def cells(row: int) -> list[Cell]:
            label = self.labels[row]
            if label is None:
                name, shade, coverage = plain(ALL, "bold"), "$primary", outcome.coverage
                threshold = next(iter(values)) if len(values) == 1 else None
            else:
                name, shade, threshold = plain(label, colour(label)), colour(label), thresholds[label]
                coverage = outcome.per_class[label].predicted / outcome.rows
            counts = outcome if label is None else outcome.per_class[label]
            ranges = {score: plain(percent_range(ends), "$muted") for score, ends in counts.intervals.items()}
            return [
                name,
                plain(threshold_text(threshold), "bold"),
                lambda width: meter(threshold or 0, width, shade),
                percent(counts.precision),
                ranges["precision"],
                percent(counts.recall),
                ranges["recall"],
                percent(coverage),
                "" if label is None else _target(outcome, label, targets.get(label)),
            ]

        self.show(len(self.labels), cells)


def _target(outcome: Outcome, label: str, target: Target | None) -> Content:
    if mark := target_mark(outcome, label, target):
        return plain(f"{mark} {target}", "$error" if mark == "✗" else "$warning")
    return plain(target_text(target), "$muted")
