"""A run's loss and accuracy, on training steps and on validation."""

from collections.abc import Callable

from textual.content import Content

from textclf.sessions import RunView
from textclf.sessions.events import ACTIVE_STATES
from textclf_tui.display import decimal, percent
from textclf_tui.widgets.chart import Chart, Point, Range, Series, share_tick
from textclf_tui.wording.runs import kept_word

TRAIN, VALIDATION = "$primary", "$accent"
USUAL_SHARE = 0.97  # The axes make room for this share of the training points, so a spike flattens nothing.


class RunChart(Chart):
    def __init__(self, title: str, y_format: Callable[[float], str], id: str) -> None:
        super().__init__(y_format=y_format, empty="No steps yet", id=id, classes="panel")
        self.border_title = title
        self.border_subtitle = "epoch"

    def _show_curves(
        self,
        view: RunView,
        train: list[float],
        validation: list[float],
        y_range: Range,
        worded: Callable[[float | None], str],
    ) -> None:
        steps = view.started.steps_per_epoch if view.started else 1
        last = view.started.epochs if view.started and view.state in ACTIVE_STATES else view.epoch
        curve: list[Point] = [(each.step / steps, y) for each, y in zip(view.progress, train, strict=True)]
        marks: list[Point] = [(each.step / steps, y) for each, y in zip(view.epochs, validation, strict=True)]
        best = [mark for mark, epoch in zip(marks, view.epochs, strict=True) if epoch is view.best]
        self.legend = Content.assemble(
            ("─ train " if self.braille else "* train ", TRAIN),
            worded(train[-1] if train else None),
            ("  ● validation ", VALIDATION),
            worded(validation[-1] if validation else None),
            (f"  ◆ {kept_word(view)}" if best and self.size.width > 44 else "", "$success"),
        )
        series = [
            Series(curve, TRAIN),
            Series(marks, VALIDATION, marker="●"),
            Series(best, "$success", line=False, marker="◆"),
        ]
        self.show(series, x_range=(0, last), y_range=y_range)


class LossChart(RunChart):
    def __init__(self) -> None:
        super().__init__("Loss", "{:g}".format, "loss")

    def show_run(self, view: RunView) -> None:
        train = [report.loss for report in view.progress]
        validation = [epoch.validation_loss for epoch in view.epochs]
        top = max([*_quantile(train, USUAL_SHARE), *validation], default=1)
        self._show_curves(view, train, validation, (0, top), decimal)


class AccuracyChart(RunChart):
    def __init__(self) -> None:
        super().__init__("Accuracy", share_tick, "accuracy")

    def show_run(self, view: RunView) -> None:
        train = [report.accuracy for report in view.progress]
        validation = [epoch.validation.accuracy for epoch in view.epochs]
        bottom = min([*_quantile(train, 1 - USUAL_SHARE), *validation, 0.9])
        self._show_curves(view, train, validation, (bottom, 1), percent)


def _quantile(values: list[float], share: float) -> list[float]:
    """As a list of one value, or of none."""
    position = round(share * (len(values) - 1))
    return sorted(values)[position : position + 1]
