"""Scores class by class, or label by label."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from textclf.analysis.scores import Scores
from textclf_tui.display import decimal, percent
from textclf_tui.widgets.labels import Colour
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import meter, plain, set_titles, widest
from textclf_tui.wording.scores import percent_range


class ClassTable(Table):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select", "Mistakes", tooltip="List this label's false positives and misses"),
    ]

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.labels: list[str] = []  # In the order shown.

    def show_scores(self, scores: Scores, colour: Colour, *, multilabel: bool, worst_first: bool) -> None:
        selected = self.labels[self.cursor] if set(self.labels) == set(scores.per_class) else None
        per_class, noun = scores.per_class, "label" if multilabel else "class"
        self.labels = list(per_class)
        if worst_first:
            self.labels.sort(key=lambda label: (not per_class[label].support, per_class[label].f1 or 0))
        name_width = max(widest(self.labels) + 2 * (scores.positive is not None), len(noun))
        self.columns = [
            Column(noun, min(name_width, 14 if multilabel else 24), "left", most=min(name_width, 48)),
            Column("precision", 9),
            Column("95%", 9, "left", optional=6),
            Column("recall", 6),
            Column("95%", 9, "left", optional=6),
            Column("F1", 6),
            Column("95%", 9, "left", optional=3 if multilabel else 1),
            Column("", 8, "left", most=120, optional=4),
            Column("support", 7),
            Column("ROC-AUC", 7, optional=2),
            Column("AP", 5, optional=1 if multilabel else 3),
            *([Column("threshold", 9)] if multilabel else []),
        ]

        def cells(row: int) -> list[Cell]:
            label = self.labels[row]
            each = per_class[label]
            ranges = {
                name: plain(percent_range(ends), "$muted") for name, ends in scores.intervals(label).items()
            }
            return [
                plain(f"{label} +" if label == scores.positive else label, colour(label)),
                percent(each.precision),
                ranges["precision"],
                percent(each.recall),
                ranges["recall"],
                plain(percent(each.f1), "bold"),
                ranges["f1"],
                lambda width: meter(each.f1 or 0, width, colour(label)),
                f"{each.support:,}",
                decimal(each.roc_auc),
                decimal(each.average_precision),
                decimal(each.threshold),
            ]

        order = plain(" · lowest F1 first" if worst_first else "", "not bold $muted")
        set_titles(self, plain(f"Per {noun}") + order, _footnote(scores))
        self.show(len(self.labels), cells)
        self.move_to(0 if selected is None else self.labels.index(selected))


def _footnote(scores: Scores) -> Content:
    answer = scores.baseline.label
    if isinstance(answer, list):
        return plain(
            f"micro-F1 {percent(scores.micro_f1)} · majority answer: {', '.join(answer) or 'no label'}"
        )
    return plain("+ positive class · " * (scores.positive is not None) + f"majority class: {answer}")
