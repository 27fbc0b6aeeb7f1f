"""Line charts, in theme colours."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from textual.content import Content

from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.plot import Drawing, Plot, Point, Range, Series
from textclf_tui.widgets.text import centred, fitted, plain

__all__ = ["Chart", "Point", "Range", "Series", "share_tick"]


class Chart(LineView):
    """Draws series between round limits, so that its axes stay steady as points arrive."""

    braille = True
    legend = Content()  # A line above the curves. Set it before `show`.
    drawing: Drawing | None = None  # As it was last drawn, to tell what the mouse is over.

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
        self._plot, self._empty = Plot(x_format=x_format, y_format=y_format), empty

    @property
    def series(self) -> Sequence[Series]:
        return self._plot.series

    def show(
        self, series: Sequence[Series], *, x_range: Range | None = None, y_range: Range | None = None
    ) -> None:
        """A range that is not given follows the points. Points beyond a range are drawn at its edge."""
        self.show_plot(replace(self._plot, series=series, x_range=x_range, y_range=y_range))

    def show_plot(self, plot: Plot) -> None:
        self._plot = plot
        self.redraw()

    def on_mount(self) -> None:
        self.watch(self.app, "braille", self._use_braille)

    def _use_braille(self, braille: bool) -> None:
        self.braille = braille
        self.redraw()

    def draw(self, width: int, height: int) -> list[Content]:
        has_legend = self.legend and height > 5 and any(series.points for series in self.series)
        legend = [fitted(self.legend, width, "right")] if has_legend else []
        height -= len(legend)
        self.drawing = replace(self._plot, braille=self.braille).draw(width, height)
        return legend + (
            self.drawing.lines if self.drawing else centred(plain(self._empty, "$muted"), width, height)
        )


def share_tick(share: float) -> str:
    return f"{share * 100:g}%"
