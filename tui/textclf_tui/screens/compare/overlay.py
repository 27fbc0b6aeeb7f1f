"""Several runs' curves in one plot, for the app and for the command line."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from textual.content import Content

from textclf.comparing.curves import Axis, Curve, Measure, Point
from textclf_tui.display import decimal, duration, percent
from textclf_tui.widgets.chart import share_tick
from textclf_tui.widgets.curves import USUAL_SHARE
from textclf_tui.widgets.plot import Plot, Range, Series
from textclf_tui.widgets.text import plain

COLUMNS_A_LETTER = 28
CLOSEST_ZOOM = 2**-14


@dataclass(frozen=True)
class Line:
    letter: str
    colour: str
    curve: Curve


@dataclass(frozen=True)
class Window:
    """The part of the x axis that is in view, as shares of the longest run, so that it suits any axis."""

    start: float = 0
    width: float = 1

    def zoomed(self, factor: float, around: float) -> Self:
        width = min(max(self.width / factor, CLOSEST_ZOOM), 1)
        return replace(self, width=width).moved_to(around - (around - self.start) * width / self.width)

    def moved_to(self, start: float) -> Self:
        return replace(self, start=min(max(start, 0), 1 - self.width))

    def showing(self, share: float) -> Self:
        return self.moved_to(min(max(self.start, share - self.width), share))

    def limits(self, end: float) -> Range:
        return self.start * end, (self.start + self.width) * end


def is_loss(measure: Measure) -> bool:
    return measure.endswith("loss")


def value_text(measure: Measure, value: float | None) -> str:
    if not is_loss(measure):
        return percent(value)
    return f"{value:.2g}" if value and not 0.001 <= value < 1e5 else decimal(value)


def position_text(axis: Axis, x: float) -> str:
    return duration(x) if axis == "time" else f"epoch {x:.2f}" if axis == "epoch" else f"step {x:,.0f}"


def readings(lines: Sequence[Line], measure: Measure, cursor: float | None = None) -> Content:
    """Each run's value at the cursor, or without one its latest."""
    return Content("  ").join(
        plain(line.letter, f"bold {line.colour}")
        + plain(f" {value_text(measure, line.curve.last if cursor is None else line.curve.at(cursor))}")
        for line in lines
    )


def overlay(lines: Sequence[Line], measure: Measure, axis: Axis, x_range: Range, width: int) -> Plot:
    """Each line carries its run's letter, so that colour is not the only signal."""
    drawn = [line.curve.between(*x_range, most=max(width - 2, 1)) for line in lines]
    series = [Series(points, line.colour) for line, points in zip(lines, drawn, strict=True)]
    for place, (line, points) in enumerate(zip(lines, drawn, strict=True)):
        spots = _letter_spots(points, x_range, width, (place + 1) / (len(lines) + 1))
        series.append(Series(spots, line.colour, line=False, marker=line.letter))
    return Plot(
        series,
        x_range,
        _without_spikes(drawn) if measure == "train_loss" else None,
        x_format=_seconds_tick if axis == "time" else "{:,.8g}".format,
        y_format="{:g}".format if is_loss(measure) else share_tick,
    )


def _letter_spots(points: list[Point], x_range: Range, width: int, turn: float) -> list[Point]:
    """Runs take turns along the axis, so that where lines meet no letter hides another."""
    count = max(width // COLUMNS_A_LETTER, 1)
    if len(points) < 2:
        return points
    curve = Curve.through(points)
    xs = [x_range[0] + (slot + turn) / count * (x_range[1] - x_range[0]) for slot in range(count)]
    return [(x, curve.height(x)) for x in xs if points[0][0] <= x <= points[-1][0]] or points[-1:]


def _without_spikes(drawn: list[list[Point]]) -> Range | None:
    heights = [sorted(y for _, y in points) for points in drawn if points]
    if not heights:
        return None
    return min(ys[0] for ys in heights), max(ys[round(USUAL_SHARE * (len(ys) - 1))] for ys in heights)


def _seconds_tick(seconds: float) -> str:
    return f"{seconds:,.8g}s"
