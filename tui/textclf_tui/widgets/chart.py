"""Line charts. plotext draws the curves; the axes are drawn here, with round ticks and theme colours."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from textual.content import Content, Span

from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.text import centred, fitted, plain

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


class Chart(LineView):
    """Draws series between round limits, so that its axes stay steady as points arrive."""

    series: Sequence[Series] = ()
    braille = True
    legend = Content()  # A line above the curves. Set it before `show`.

    def __init__(
        self,
        *,
        y_format: Callable[[float], str] = "{:g}".format,
        x_format: Callable[[float], str] = "{:g}".format,
        empty: str = "",
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(id=id, classes=classes)
        self._y_format, self._x_format, self._empty = y_format, x_format, empty
        self._x_range: Range | None = None
        self._y_range: Range | None = None

    def show(
        self, series: Sequence[Series], *, x_range: Range | None = None, y_range: Range | None = None
    ) -> None:
        """A range that is not given follows the points. Points beyond a range are drawn at its edge."""
        self.series, self._x_range, self._y_range = series, x_range, y_range
        self.redraw()

    def on_mount(self) -> None:
        self.watch(self.app, "braille", self._use_braille)

    def _use_braille(self, braille: bool) -> None:
        self.braille = braille
        self.redraw()

    def draw(self, width: int, height: int) -> list[Content]:
        if self.legend and height > 5 and any(series.points for series in self.series):
            return [fitted(self.legend, width, "right"), *self._plot(width, height - 1)]
        return self._plot(width, height)

    def _plot(self, width: int, height: int) -> list[Content]:
        curves = [_reduced(series.points, width * (2 if series.fill else 1)) for series in self.series]
        points = [point for curve in curves for point in curve]
        if not points or height < 3 or width < 16:
            return centred(plain(self._empty, "$muted"), width, height)
        rows = height - 2
        xs, ys = zip(*points, strict=True)
        x_range = _widened(self._x_range or (min(xs), max(xs)))
        y_ticks = _ticks(_widened(self._y_range or (min(ys), max(ys))), most=min(max(rows // 2, 2), 8))
        y_range = (y_ticks[0], y_ticks[-1])
        names = {
            rows - 1 - _cell(tick, y_range, rows): self._y_format(tick) + " " * (width > 44)
            for tick in y_ticks
        }
        margin = max(map(len, names.values()))
        columns = width - margin - 1
        canvas = self._canvas(curves, x_range, y_range, columns, rows)
        lines = [
            Content.assemble(
                (names.get(y, "").rjust(margin), "$muted"), ("┤" if y in names else "│", "$line"), line
            )
            for y, line in enumerate(canvas)
        ]
        return lines + [line.pad_left(margin) for line in self._x_axis(x_range, columns)]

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
            column, name = _cell(tick, x_range, columns), self._x_format(tick)
            start = min(max(column + 1 - len(name) // 2, 0), columns + 1 - len(name))
            if start > len(names) or not names:
                rule[column] = "┬"
                names = names.ljust(start) + name
        return [Content.styled("└" + "".join(rule), "$line"), Content.styled(names, "$muted")]


def share_tick(share: float) -> str:
    return f"{share * 100:g}%"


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


def _widened(limits: Range) -> Range:
    low, high = limits
    return limits if high - low > 1e-6 * max(abs(high), 1e-3) else (low, low + max(abs(low) / 10, 0.1))


def _clamped(value: float, limits: Range) -> float:
    return min(max(value, limits[0]), limits[1])


def _cell(value: float, limits: Range, cells: int) -> int:
    return round((value - limits[0]) / (limits[1] - limits[0]) * (cells - 1))
