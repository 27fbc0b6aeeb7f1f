"""One label's F1 on validation from epoch to epoch, beside the mean of all."""

from collections.abc import Sequence

from textual.content import Content

from textclf.sessions.events import EpochEnded
from textclf_tui.widgets.chart import Chart, Series, share_tick
from textclf_tui.widgets.text import plain


class TrendChart(Chart):
    BORDER_TITLE, BORDER_SUBTITLE = "F1 on validation", "epoch"

    def __init__(self) -> None:
        super().__init__(y_format=share_tick, id="trend", classes="panel")

    def show_label(self, epochs: Sequence[EpochEnded], label: str, colour: str) -> None:
        own = [
            (each.epoch, scores.f1)
            for each in epochs
            if (scores := each.validation.per_class.get(label)) and scores.f1 is not None
        ]
        mean = [(each.epoch, each.validation.macro_f1 or 0) for each in epochs]
        values = [value for _, value in own + mean]
        self.legend = Content.assemble(plain(f"● {label}", colour), ("  ○ macro-F1", "$muted"))
        self.show(
            [Series(mean, "$muted", marker="○"), Series(own, colour, marker="●")],
            x_range=(1, max(len(epochs), 2)),
            y_range=(max(min(values) - 0.02, 0), min(max(values) + 0.02, 1)),
        )
