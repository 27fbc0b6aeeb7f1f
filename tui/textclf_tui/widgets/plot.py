"""Series drawn as lines of text. plotext draws the curves; the axes, with round ticks, are drawn here."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from textual.content import Content, Span

Point = tuple[float, float]
Range = tuple[float, float]
_PAINTED = re.compile(r"\x1b\[38;5;(\d+)m([^\x1b]*)|\x1b\[[\d;]*m|([^\x1b]+)")
_LARGEST = 1e30


@dataclass(frozen=True)
class Series:
    points: Sequence[Point]  # In order of x. Points that are not finite are left out.
    colour: str = "$primary"
    line: bool = True
    marker: str | None = None  # A character put on each point, so that colour is not the only signal.
    fill: bool = False  # Down to the x axis, as for a histogram.


@dataclass(frozen=True)
class Drawing:
    lines: list[Content]
    left: int  # The first column of the curves.
    columns: int
    x_range: Range

    def x_at(self, column: int) -> float:
        low, high = self.x_range
        return _clamped(low + (column - self.left) / (self.columns - 1) * (high - low), self.x_range)


@dataclass(frozen=True)
class Plot:
    """A range that is not given follows the points. Points beyond a range are drawn at its edge."""

    series: Sequence[Series] = ()
    x_range: Range | None = None
    y_range: Range | None = None
    x_format: Callable[[float], str] = "{:g}".format
    y_format: Callable[[float], str] = "{:g}".format
    braille: bool = True
    log: bool = False  # For the y axis. Points that are not above 0 are left out.
    cursor: float | None = None  # An x to mark with an upright line.

    def draw(self, width: int, height: int) -> Drawing | None:
        """None where there are no points, or no room for them."""
        curves = [_reduced(series.points, width * (2 if series.fill else 1)) for series in self.series]
        if self.log:
            curves = [[(x, math.log10(y)) for x, y in curve if y > 0] for curve in curves]
        points = [point for curve in curves for point in curve]
        if not points or height < 3 or width < 16:
            return None
        rows = height - 2
        xs, ys = zip(*points, strict=True)
        x_range = _widened(self.x_range or (min(xs), max(xs)))
        y_range, ticks = self._y_axis((min(ys), max(ys)), most=min(max(rows // 2, 2), 8))
        names = {
            rows - 1 - _cell(place, y_range, rows): self.y_format(tick) + " " * (width > 44)
            for place, tick in ticks.items()
        }
        margin = max(map(len, names.values()))
        columns = width - margin - 1
        canvas = self._canvas(curves, x_range, y_range, columns, rows)
        if (column := self._cursor_column(x_range, columns)) is not None:
            canvas = [
                line
                if line.plain[column : column + 1].strip(" ⠀")
                else _overwritten(line, column, "┊", "$muted")
                for line in canvas
            ]
        lines = [
            Content.assemble(
                (names.get(y, "").rjust(margin), "$muted"), ("┤" if y in names else "│", "$line"), line
            )
            for y, line in enumerate(canvas)
        ]
        lines += [line.pad_left(margin) for line in self._x_axis(x_range, columns)]
        return Drawing(lines, margin + 1, columns, x_range)

    def _y_axis(self, drawn: Range, most: int) -> tuple[Range, dict[float, float]]:
        """Its limits, and the value to write at each of some heights."""
        if not self.log:
            ticks = _ticks(_widened(self.y_range or drawn), most)
            return (ticks[0], ticks[-1]), dict(zip(ticks, ticks, strict=True))
        given = self.y_range if self.y_range and self.y_range[0] > 0 else None
        ticks = _log_ticks(_widened((math.log10(given[0]), math.log10(given[1])) if given else drawn), most)
        return (math.log10(ticks[0]), math.log10(ticks[-1])), {math.log10(tick): tick for tick in ticks}

    def _canvas(
        self, curves: list[list[Point]], x_range: Range, y_range: Range, columns: int, rows: int
    ) -> list[Content]:
        import plotext

        plotext.terminal.limit(False, False)
        figure = plotext.figure
        figure.clear()
        figure.plot_size(columns, rows)
        figure.theme("colorless")
        figure.axes(False)
        for axis, limits in (("x", x_range), ("y", y_range)):
            figure.ruler(axis).lim(*limits)
            figure.ruler(axis).frequency(0)
        # Each series is painted in the terminal colour of its position, which `_recoloured` reads back.
        for index, (series, curve) in enumerate(zip(self.series, curves, strict=True)):
            if not curve:
                continue
            # plotext draws before it clips, so one far point would take all the memory there is.
            xs, ys = [_clamped(x, x_range) for x, _ in curve], [_clamped(y, y_range) for _, y in curve]
            if series.line or series.fill:
                stroke = "braille" if self.braille else "#" if series.fill else "*+"[index % 2]
                signal = figure.signal(xs, ys, marker=plotext.marker(stroke, index + 1)).lines(series.line)
                figure.draw(signal.fillx() if series.fill else signal)
            if series.marker and len(xs) * 2 <= columns:
                figure.draw(figure.signal(xs, ys, marker=plotext.marker(series.marker, index + 1)))
        return [self._recoloured(line) for line in figure.build().string().split("\n")[:rows]]

    def _recoloured(self, line: str) -> Content:
        text, spans = "", []
        for index, painted, blank in _PAINTED.findall(line):
            if painted:
                spans.append(Span(len(text), len(text) + len(painted), self.series[int(index) - 1].colour))
            text += painted or blank
        return Content(text, spans)

    def _x_axis(self, x_range: Range, columns: int) -> list[Content]:
        low, high = x_range
        ticks = _ticks(x_range, most=max(columns // 7, 2), whole=high - low >= 1 and high == int(high))
        rule, names = ["─"] * columns, ""
        for tick in (tick for tick in ticks if low <= tick <= high):
            column, name = _cell(tick, x_range, columns), self.x_format(tick)
            start = min(max(column + 1 - len(name) // 2, 0), columns + 1 - len(name))
            if start > len(names) or not names:
                rule[column] = "┬"
                names = names.ljust(start) + name
        line = Content.styled("└" + "".join(rule), "$line")
        if (cursor := self._cursor_column(x_range, columns)) is not None:
            line = _overwritten(line, cursor + 1, "▲", "$foreground")
        return [line, Content.styled(names, "$muted")]

    def _cursor_column(self, x_range: Range, columns: int) -> int | None:
        if self.cursor is None or not x_range[0] <= self.cursor <= x_range[1]:
            return None
        return _cell(self.cursor, x_range, columns)


def _reduced(points: Sequence[Point], most: int) -> list[Point]:
    """Finite points only, since one NaN aborts the process inside plotext, averaged down to `most`."""
    finite = [(x, y) for x, y in points if abs(x) < _LARGEST and abs(y) < _LARGEST]
    size = math.ceil(len(finite) / max(most, 1))
    if size <= 1:
        return finite
    groups = (finite[start : start + size] for start in range(0, len(finite), size))
    return [(fmean([x for x, _ in group]), fmean([y for _, y in group])) for group in groups]


def _ticks(limits: Range, most: int, whole: bool = False) -> list[float]:
    """Round values that enclose the limits, in about `most` steps or fewer."""
    low, high = limits
    rough = (high - low) / most
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough * (1 - 1e-9))
    step = max(step, 1) if whole else step
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [float(f"{index * step:.10g}") for index in range(first, last + 1)]


def _log_ticks(exponents: Range, most: int) -> list[float]:
    """Round values that enclose 10 to the power of each limit."""
    low, high = exponents
    if high - low < 0.5 and (even := _ticks((10**low, 10**high), most))[0] > 0:
        return even
    if high - low > 3:
        return [10**exponent for exponent in _ticks(exponents, most, whole=True)]
    values = [
        float(f"{digit}e{power}")
        for power in range(math.floor(low), math.ceil(high) + 1)
        for digit in (1, 2, 5)
    ]
    first = max(value for value in values if math.log10(value) <= low + 1e-9)
    last = min(value for value in values if math.log10(value) >= high - 1e-9)
    return [value for value in values if first <= value <= last]


def _overwritten(line: Content, column: int, character: str, style: str) -> Content:
    line = line.pad_right(max(column + 1 - len(line), 0))
    return Content.assemble(line[:column], (character, style), line[column + 1 :])


def _widened(limits: Range) -> Range:
    low, high = limits
    return limits if high - low > 1e-6 * max(abs(high), 1e-3) else (low, low + max(abs(low) / 10, 0.1))


def _clamped(value: float, limits: Range) -> float:
    return min(max(value, limits[0]), limits[1])


def _cell(value: float, limits: Range, cells: int) -> int:
    return round((value - limits[0]) / (limits[1] - limits[0]) * (cells - 1))
