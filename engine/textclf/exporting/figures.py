"""The geometry of the report's charts and confusion matrix. The templates draw it as SVG."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textclf.analysis.curves import Curves, Point
from textclf.analysis.scores import Scores
from textclf.sessions import RunView

MOST_TRAINING_POINTS = 300
MOST_MATRIX_CLASSES = 100
MOST_CONFUSED_CLASSES = 40  # Shown in place of a larger matrix.
_DIAGONAL = [(0.0, 0.0), (1.0, 1.0)]


class Line(NamedTuple):
    name: str
    style: str  # plain, marked, best or guide.
    points: Sequence[Point]


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: list[float]

    @classmethod
    def over(cls, title: str, values: Iterable[float], least_step: float = 0) -> "Axis":
        """About five round ticks that cover the values."""
        finite = [value for value in values if math.isfinite(value)] or [0]
        low, high = min(finite), max(finite)
        wanted = max((high - low or 1) / 5, least_step)
        unit = 10 ** math.floor(math.log10(wanted))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= wanted * 0.999)
        first = math.floor(low / step + 1e-9)
        last = max(math.ceil(high / step - 1e-9), first + 1)
        return cls(title, [place * step for place in range(first, last + 1)])

    def share(self, value: float) -> float:
        """How far along it a value is. What lies beyond an end is drawn there."""
        return min(max((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 0), 1)


class Chart(NamedTuple):
    title: str
    x: Axis
    y: Axis
    lines: list[Line]


def training_charts(run: RunView) -> list[Chart]:
    if not (run.started and (run.progress or run.epochs)):
        return []
    steps, ends = run.started.steps_per_epoch, run.epochs
    x = Axis.over("epoch", [0, run.step / steps, *(epoch.step / steps for epoch in ends)], least_step=1)

    def chart(title: str, train: list[float], validation: list[float], reaches: Sequence[float]) -> Chart:
        curve = _averaged([(each.step / steps, y) for each, y in zip(run.progress, train, strict=False)])
        marks = [(each.step / steps, y) for each, y in zip(ends, validation, strict=True)]
        best = [mark for mark, epoch in zip(marks, ends, strict=True) if epoch is run.best]
        usual = sorted(y for _, y in curve)
        spikes = len(usual) // 30  # They would flatten the rest.
        y = Axis.over("", [*reaches, *validation, *usual[spikes : len(usual) - spikes]])
        lines = [
            Line("train", "plain", curve),
            Line("validation", "marked", marks),
            Line("best", "best", best),
        ]
        return Chart(title, x, y, [line for line in lines if line.points])

    losses, accuracies = ([getattr(each, name) for each in run.progress] for name in ("loss", "accuracy"))
    return [
        chart("Loss", losses, [epoch.validation_loss for epoch in ends], [0]),
        chart("Accuracy", accuracies, [epoch.validation.accuracy for epoch in ends], [0.9, 1]),
        *(
            [chart("Macro-F1", [], [epoch.validation.macro_f1 or 0 for epoch in ends], [0.9, 1])]
            if ends
            else []
        ),
    ]


def ranking_charts(curves: Curves) -> list[Chart]:
    def chart(title: str, x: str, y: str, line: Line, guide: Line) -> list[Chart]:
        return (
            [Chart(title, Axis.over(x, [0, 1]), Axis.over(y, [0, 1]), [line, guide])] if line.points else []
        )

    level = [(0, curves.prevalence), (1, curves.prevalence)]
    roc = Line(f"area {curves.roc_auc or 0:.3f}", "plain", curves.roc)
    precision = Line(f"average {curves.average_precision or 0:.3f}", "plain", curves.precision_recall)
    calibration = Line(f"mean gap {curves.calibration.error:.3f}", "marked", curves.calibration.points)
    return [
        *chart("ROC", "false positive rate", "recall", roc, Line("guessing", "guide", _DIAGONAL)),
        *chart("Precision and recall", "recall", "precision", precision, Line("guessing", "guide", level)),
        *chart("Calibration", "probability", "share true", calibration, Line("perfect", "guide", _DIAGONAL)),
    ]


def _averaged(points: list[Point]) -> list[Point]:
    size = math.ceil(len(points) / MOST_TRAINING_POINTS) or 1
    groups = (points[start : start + size] for start in range(0, len(points), size))
    return [(group[-1][0], sum(y for _, y in group) / len(group)) for group in groups]


class Cell(NamedTuple):
    row: int
    column: int
    rows: int
    share: float  # Of the true class's rows.


class Matrix(NamedTuple):
    labels: list[str]
    cells: list[Cell]  # Without the empty ones.


def confusion_matrix(scores: Scores) -> Matrix:
    """Of all classes or, where there are too many to read, of those in the fullest wrong cells."""
    labels, classes = list(scores.per_class), list(scores.per_class.values())
    shown = list(range(len(labels)))
    if len(labels) > MOST_MATRIX_CLASSES:
        fullest = sorted(scores.confusion, key=lambda cell: (cell[0] == cell[1], -cell[2]))
        shown = list(dict.fromkeys(place for cell in fullest for place in cell[:2]))[:MOST_CONFUSED_CLASSES]
    position = {place: at for at, place in enumerate(shown)}
    cells = [
        Cell(position[true], position[given], rows, rows / classes[true].support)
        for true, given, rows in scores.confusion
        if true in position and given in position
    ]
    return Matrix([labels[place] for place in shown], cells)
