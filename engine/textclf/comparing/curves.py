"""A run's curves as arrays. Once made, a view of one costs the same however long the run was."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from textclf.analysis.problem import Floats
from textclf.comparing.runs import Run

Measure = Literal["train_loss", "validation_loss", "validation_accuracy", "validation_macro_f1"]
Axis = Literal["epoch", "step", "time"]
Point = tuple[float, float]
SLACK = 1e-9  # For an x that has been through a division and back.
AXES: tuple[Axis, ...] = ("epoch", "step", "time")
MEASURES: dict[Measure, str] = {
    "train_loss": "Training loss",
    "validation_loss": "Validation loss",
    "validation_accuracy": "Validation accuracy",
    "validation_macro_f1": "Validation macro-F1",
}


@dataclass(frozen=True, eq=False)
class Curve:
    xs: Floats  # In order.
    ys: Floats  # All finite.
    _smoothed: dict[float, "Curve"] = field(default_factory=dict)

    @staticmethod
    def through(points: Sequence[Point]) -> "Curve":
        return Curve(*np.transpose(points))

    @property
    def last(self) -> float | None:
        return float(self.ys[-1]) if len(self.ys) else None

    def smoothed(self, share: float) -> "Curve":
        """A moving mean over that share of the points. It is centred, so it does not lag."""
        count = len(self.ys)
        if not (reach := int(count * share / 2)):
            return self
        if share not in self._smoothed:
            places = np.arange(count)
            reaches = np.minimum(reach, np.minimum(places, places[::-1]))
            self._smoothed.clear()
            self._smoothed[share] = Curve(
                self.xs, _means(self._sums[1], places - reaches, places + reaches + 1)
            )
        return self._smoothed[share]

    def at(self, x: float) -> float | None:
        """The value that was logged nearest to x, or None outside the run."""
        if not len(self.xs) or not self.xs[0] * (1 - SLACK) <= x <= self.xs[-1] * (1 + SLACK):
            return None
        after = min(int(np.searchsorted(self.xs, x)), len(self.xs) - 1)
        return float(self.ys[min(max(after - 1, 0), after, key=lambda place: abs(self.xs[place] - x))])

    def next_x(self, x: float, direction: int) -> float | None:
        """Of the first point at x or beyond it, going that way."""
        place = int(np.searchsorted(self.xs, x * (1 - direction * SLACK))) - (direction < 0)
        return float(self.xs[place]) if 0 <= place < len(self.xs) else None

    def height(self, x: float) -> float:
        """Of the line between the points on either side."""
        after = int(np.searchsorted(self.xs, x))
        around = slice(max(after - 1, 0), after + 1)
        return float(np.interp(x, self.xs[around], self.ys[around]))

    def between(self, low: float, high: float, most: int) -> list[Point]:
        """The points in a range, averaged down to about `most`, and where the line crosses its ends."""
        first, end = np.searchsorted(self.xs, low), np.searchsorted(self.xs, high, "right")
        if end - first > most:
            bounds = np.linspace(first, end, most + 1).astype(np.int64)
            xs, ys = (_means(sums, bounds[:-1], bounds[1:]) for sums in self._sums)
        else:
            xs, ys = self.xs[first:end], self.ys[first:end]
        points = list(zip(xs.tolist(), ys.tolist(), strict=True))
        return [*self._crossing(low, int(first)), *points, *self._crossing(high, int(end))]

    def _crossing(self, x: float, after: int) -> list[Point]:
        return [(x, self.height(x))] if 0 < after < len(self.xs) else []

    @cached_property
    def _sums(self) -> tuple[Floats, Floats]:
        # Extended precision, so that a diverged loss does not swallow the ordinary ones after it.
        xs, ys = (np.cumulative_sum(v, dtype=np.longdouble, include_initial=True) for v in (self.xs, self.ys))
        return xs, ys


Curves = dict[tuple[Measure, Axis], Curve]


def read_curves(run: Run) -> Curves:
    view = run.view
    steps_per_epoch = view.started.steps_per_epoch if view.started else 1
    reports = np.array([each.step for each in view.progress], float), np.array(run.progress_seconds)
    epochs = np.array([each.step for each in view.epochs], float), np.array(run.epoch_seconds)
    sources: dict[Measure, tuple[tuple[Floats, Floats], list[float | None]]] = {
        "train_loss": (reports, [each.loss for each in view.progress]),
        "validation_loss": (epochs, [each.validation_loss for each in view.epochs]),
        "validation_accuracy": (epochs, [each.validation.accuracy for each in view.epochs]),
        "validation_macro_f1": (epochs, [each.validation.macro_f1 for each in view.epochs]),
    }
    curves: Curves = {}
    for measure, ((steps, seconds), values) in sources.items():
        ys = np.array(values, float)
        finite = np.isfinite(ys)
        for axis, xs in zip(AXES, (steps / steps_per_epoch, steps, seconds), strict=True):
            curves[measure, axis] = Curve(xs[finite], ys[finite])
    return curves


def axis_end(runs: Iterable[Curves], axis: Axis) -> float:
    """How far the longest run got, or 1 if none has begun."""
    curves = [each[measure, axis] for each in runs for measure in MEASURES]
    return max((float(curve.xs[-1]) for curve in curves if len(curve.xs)), default=0) or 1


def _means(sums: Floats, starts: np.ndarray, ends: np.ndarray) -> Floats:
    means: Floats = ((sums[ends] - sums[starts]) / (ends - starts)).astype(float)
    return means
