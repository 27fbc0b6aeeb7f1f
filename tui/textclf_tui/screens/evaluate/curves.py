"""ROC, precision-recall and calibration charts, of one label or of all."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from textclf.analysis.targets import Outcome
from textclf.errors import TextclfError
from textclf_tui.display import decimal, percent, shown
from textclf_tui.jobs import LatestJob
from textclf_tui.screens.evaluate.source import RowSource
from textclf_tui.widgets.chart import Chart, Point, Series, share_tick
from textclf_tui.widgets.text import plain, set_titles

if TYPE_CHECKING:
    from textclf.analysis.curves import Curves

ROOMY_WIDTH = 110
TITLES = {  # With room, and without.
    "roc": ("ROC · area {}", "ROC-AUC {}"),
    "precision": ("Precision-recall · average {}", "PR · AP {}"),
    "calibration": ("Calibration · error {}", "Calib. error {}"),
}
AXES = {
    "roc": ("↑ recall  → false positive rate", "↑recall →FP rate"),
    "precision": ("↑ precision  → recall", "↑precision →recall"),
    "calibration": ("↑ came true  → probability", "↑true →probability"),
}
DIAGONAL = Series([(0, 0), (1, 1)], "$line")


class CurveCharts(Horizontal):
    def __init__(self) -> None:
        super().__init__()
        self._charts = {
            name: Chart(y_format=share_tick, x_format="{:g}%".format, empty="No curve", classes="panel")
            for name in TITLES
        }
        self._job = LatestJob(self)
        self._subject: tuple[RowSource, str | None] | None = None
        self._curves: Curves | None = None
        self._outcome: Outcome | None = None

    def compose(self) -> ComposeResult:
        yield from self._charts.values()

    def on_resize(self) -> None:
        self._draw()

    def show(self, source: RowSource, label: str | None, on_validation: Outcome | None) -> None:
        """The thresholds' point is never marked on test curves, where it would invite choosing on them."""
        self._outcome = on_validation if source.scored.split == "validation" else None
        if (source, label) != self._subject:
            self._subject = source, label
            self._job.start(lambda _: source.review().curves(label), self._show_curves, self._show_failure)
        elif not self._job.running:
            self._draw()

    def clear(self) -> None:
        self._job.cancel()
        self._subject = None
        self._show_curves(None)

    def _show_curves(self, curves: Curves | None) -> None:
        self._curves = curves
        self._draw()

    def _show_failure(self, error: TextclfError) -> None:
        self.notify(shown(str(error)), severity="warning", markup=False)
        self._show_curves(None)

    def _draw(self) -> None:
        if not (self._subject and (curves := self._curves)):
            for name in TITLES:
                self._draw_chart(name, decimal(None), [], Content())
            return
        source, label = self._subject
        colour = "$primary" if label is None else source.colour(label)
        on_roc, on_precision = self._points(label)
        legend = plain("pooled" if label is None else label, colour)
        marked = legend + plain("  ● threshold" * bool(on_roc), "$foreground")
        guessing = Series([(0, curves.prevalence), (1, curves.prevalence)], "$line")
        for name, value, points, chance, point in (
            ("roc", curves.roc_auc, curves.roc, DIAGONAL, on_roc),
            ("precision", curves.average_precision, curves.precision_recall, guessing, on_precision),
        ):
            series = [chance, Series(points, colour), Series(point, "$foreground", line=False, marker="●")]
            self._draw_chart(name, decimal(value), series if points else [], marked)
        if label is None and source.scored.scores.confusion:
            legend = plain("top answer", colour)
        calibration = [DIAGONAL, Series(curves.calibration.points, colour, marker="○")]
        self._draw_chart("calibration", percent(curves.calibration.error), calibration, legend)

    def _draw_chart(self, name: str, value: str, series: list[Series], legend: Content) -> None:
        chart, cramped = self._charts[name], self.size.width < ROOMY_WIDTH
        set_titles(chart, plain(TITLES[name][cramped].format(value)), plain(AXES[name][cramped]))
        chart.legend = legend
        # In percent, since a chart puts ticks only at the whole numbers of such a range.
        scaled = [replace(each, points=[(100 * x, y) for x, y in each.points]) for each in series]
        chart.show(scaled, x_range=(0, 100), y_range=(0, 1))

    def _points(self, label: str | None) -> tuple[list[Point], list[Point]]:
        """Where the thresholds are on the ROC and on the precision-recall chart."""
        if not (outcome := self._outcome):
            return [], []
        counts = outcome if label is None else outcome.per_class.get(label)
        if not counts or counts.recall is None:
            return [], []
        others = outcome.rows * (len(outcome.per_class) if label is None else 1) - counts.support
        on_roc = [((counts.predicted - counts.correct) / max(others, 1), counts.recall)]
        return on_roc, [] if counts.precision is None else [(counts.recall, counts.precision)]
