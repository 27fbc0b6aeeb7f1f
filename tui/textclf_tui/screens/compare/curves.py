"""The page of overlaid curves. Its charts share one axis, zoom and cursor."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.message import Message

from textclf.comparing import Run
from textclf.comparing.curves import AXES, MEASURES, Axis, Curves, Measure, axis_end
from textclf_tui.screens.compare.looks import RunLooks
from textclf_tui.screens.compare.overlay import Line, Window, is_loss, overlay, position_text, readings
from textclf_tui.screens.compare.page import Page, keys_of
from textclf_tui.widgets.chart import Chart
from textclf_tui.widgets.text import plain, set_titles

SMOOTHING = (0, 0.03, 0.1, 0.2, 0.4)  # Shares of a curve that each point is the mean of.
CURSOR_STOPS = 40  # Across the part in view.
_key = keys_of("Compare: curves")


class MeasureChart(Chart, can_focus=True, inherit_bindings=False):
    @dataclass
    class Pointed(Message):
        x: float
        zoom: float = 1  # 1 is a click.

    def __init__(self, measure: Measure) -> None:
        super().__init__(empty="Nothing to draw here yet", classes="panel")
        self.measure = measure

    def on_click(self, event: events.Click) -> None:
        self._point(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._point(event, 1.5)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._point(event, 1 / 1.5)

    def _point(self, event: events.MouseEvent, zoom: float) -> None:
        if self.drawing and (offset := event.get_content_offset(self)):
            self.post_message(self.Pointed(self.drawing.x_at(offset.x), zoom))


class CurvesPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        _key("s", "smooth", "Smooth", "Smooth the curves more, and in the end not at all"),
        _key("g", "log", "Log", "Put the losses on a log scale, or take them off it"),
        _key("h", "axis", "Axis", "Draw against the epoch, the step or the time"),
        _key("i,plus,equals_sign", "zoom(2)", "Zoom in", "Zoom in around the cursor; the wheel does too"),
        _key("o,minus", "zoom(0.5)", "Out", "Zoom out"),
        _key("z", "alone", "One/all", "Give the whole page to the focused chart, or give it back"),
        _key("left", "cursor(-1)", "Cursor", "Move the cursor that reads each run's value", False),
        _key("right", "cursor(1)", "Cursor", "Move the cursor that reads each run's value", False),
        _key("shift+left", "pan(-1)", "Pan", "Move along the axis when zoomed in", False),
        _key("shift+right", "pan(1)", "Pan", "Move along the axis when zoomed in", False),
        _key("up", "chart(-1)", "Chart", "Go to another chart", False),
        _key("down", "chart(1)", "Chart", "Go to another chart", False),
        _key("home", "reset", "Reset", "Show the whole axis, and put the cursor away", False),
    ]

    def __init__(self, looks: RunLooks) -> None:
        super().__init__(looks)
        self._charts = [MeasureChart(measure) for measure in MEASURES]
        self._chosen = self._charts[0]
        self._curves: Mapping[Run, Curves] = {}
        self._axis: Axis = "epoch"
        self._smoothing = 0.0
        self._log = False
        self._window = Window()
        self._cursor: float | None = None  # As a share of the longest run, like the window.
        self._end = 1.0

    def compose(self) -> ComposeResult:
        yield from self._charts

    def entered(self) -> None:
        self._choose(self._chosen)
        self._draw()

    def show_runs(self, curves: Mapping[Run, Curves]) -> None:
        """A run that grows leaves a zoomed window and the cursor where they were."""
        before, self._curves = self._end, curves
        self._end = axis_end(self._curves.values(), self._axis)
        if not curves:
            self._window, self._cursor = Window(), None
        elif before < self._end:
            shrink = before / self._end
            self._cursor = self._cursor and self._cursor * shrink
            if self._window.width < 1:
                self._window = Window(self._window.start * shrink, self._window.width * shrink)
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, MeasureChart) and event.widget is self.screen.focused:
            self._choose(event.widget)

    def on_measure_chart_pointed(self, event: MeasureChart.Pointed) -> None:
        if event.zoom == 1:
            self._cursor = event.x / self._end
        self._window = self._window.zoomed(event.zoom, event.x / self._end)
        self._draw()

    def action_smooth(self) -> None:
        self._smoothing = SMOOTHING[(SMOOTHING.index(self._smoothing) + 1) % len(SMOOTHING)]
        self._draw()

    def action_log(self) -> None:
        self._log = not self._log
        self._draw()

    def action_axis(self) -> None:
        self._axis = AXES[(AXES.index(self._axis) + 1) % len(AXES)]
        self._end = axis_end(self._curves.values(), self._axis)
        self._draw()

    def action_zoom(self, factor: float) -> None:
        middle = self._window.start + self._window.width / 2
        self._window = self._window.zoomed(factor, middle if self._cursor is None else self._cursor)
        self._draw()

    def action_pan(self, direction: int) -> None:
        before = self._window
        self._window = before.moved_to(before.start + direction * before.width / 4)
        if self._cursor is not None:
            self._cursor += self._window.start - before.start
        self._draw()

    def action_cursor(self, direction: int) -> None:
        """It goes from point to point of the focused chart, and in even strides where they are dense."""
        window = self._window
        if self._cursor is None:
            wanted = window.start + window.width * (direction < 0)
        else:
            wanted = self._cursor + direction * window.width / CURSOR_STOPS
        lines = self._lines(self._chosen.measure)
        stops = [x for line in lines if (x := line.curve.next_x(wanted * self._end, direction)) is not None]
        if stops:
            self._cursor = (min if direction > 0 else max)(stops) / self._end
            self._window = window.showing(self._cursor)
            self._draw()

    def action_reset(self) -> None:
        self._window, self._cursor = Window(), None
        self._draw()

    def action_chart(self, direction: int) -> None:
        self._choose(self._charts[(self._charts.index(self._chosen) + direction) % len(self._charts)])

    def action_alone(self) -> None:
        self.toggle_class("-alone")
        self._draw()

    def _choose(self, chosen: MeasureChart) -> None:
        self._chosen = chosen
        for chart in self._charts:
            chart.set_class(chart is chosen, "-chosen")
        self.screen.set_focus(chosen)

    def _lines(self, measure: Measure) -> list[Line]:
        return self.looks.lines(self._curves, measure, self._axis, self._smoothing)

    def _draw(self) -> None:
        if not self.display:
            return
        width = self.size.width // (1 if self.has_class("-alone") else 2) - 4
        cursor = None if self._cursor is None else self._cursor * self._end
        for chart in self._charts:
            lines, log = self._lines(chart.measure), self._log and is_loss(chart.measure)
            plot = overlay(lines, chart.measure, self._axis, self._window.limits(self._end), width)
            chart.legend = readings(lines, chart.measure, cursor)
            chart.show_plot(replace(plot, log=log, cursor=cursor))
            notes = {
                f"smoothed {self._smoothing:.0%}": self._smoothing and chart.measure == "train_loss",
                "log": log,
                f"×{1 / self._window.width:,.0f}": self._window.width < 0.7,
                self._axis if cursor is None else position_text(self._axis, cursor): True,
                "← → read values": cursor is None and chart.measure == "validation_loss",
            }
            subtitle = " · ".join(note for note, applies in notes.items() if applies)
            set_titles(chart, plain(MEASURES[chart.measure]), plain(subtitle))
