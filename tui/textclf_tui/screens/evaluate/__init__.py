"""The Evaluate pane: how the open run scores on one split."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.content import Content
from textual.geometry import Offset
from textual.widgets import Static

from textclf.sessions.events import ACTIVE_STATES
from textclf_tui.open_run import OpenRun
from textclf_tui.screens.evaluate.classes import ClassTable
from textclf_tui.screens.evaluate.matrix import ConfusionMatrix
from textclf_tui.screens.evaluate.splits import Scored, SplitBar, choose, scored_splits
from textclf_tui.screens.evaluate.tiles import ScoreTiles
from textclf_tui.screens.run_pane import RunPane, waiting_for_epoch
from textclf_tui.widgets.chart import Chart, Series, share_tick
from textclf_tui.widgets.table import Table
from textclf_tui.widgets.text import plain


class EvaluateScreen(RunPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right_square_bracket", "switch(1)", "Split/epoch", tooltip="Show the next split or epoch"),
        Binding(
            "left_square_bracket",
            "switch(-1)",
            "Previous",
            tooltip="Show the previous split or epoch",
            show=False,
        ),
        Binding("o", "order", "Order", tooltip="List classes by name, or lowest F1 first"),
        Binding("z", "zoom", "Zoom", tooltip="Give the whole pane to the focused box, or give it back"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._matrix, self._table = ConfusionMatrix(), ClassTable()
        self._trend = Chart(y_format=share_tick, id="trend", classes="panel")
        self._trend.border_title, self._trend.border_subtitle = "F1 on validation", "epoch"
        self._run: OpenRun | None = None
        self._picked: str | None = None
        self._worst_first = False
        self._drawn: object = None
        self.chosen: Scored | None = None

    def compose(self) -> ComposeResult:
        yield self.placeholder
        with Vertical(classes="content"):
            yield SplitBar()
            yield Static(id="verdict")
            yield ScoreTiles()
            with Container(id="breakdown"):
                yield self._matrix
                yield Vertical(self._table, self._trend, id="by-class")

    def show_run(self, run: OpenRun | None) -> None:
        if run is not self._run:
            self._run, self._picked = run, None
        options = scored_splits(run.view) if run else []
        if not (run and options):
            self.chosen = None
            self.show_instead(waiting_for_epoch(run))
            return
        self.chosen = chosen = choose(options, self._picked, run.view)
        self.query_one(SplitBar).show(options, chosen)
        if (subject := (id(chosen.scores), len(options), self._worst_first, run)) != self._drawn:
            self._drawn = subject
            self._show_scores(run, chosen)
        self.show_instead(None)

    def text_to_copy(self) -> str:
        return self.chosen.scores.model_dump_json(indent=1) if self.chosen else ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("switch", "order", "zoom"):
            return self.chosen is not None
        return super().check_action(action, parameters)

    def action_switch(self, step: int) -> None:
        if self._run and self.chosen:
            keys = [option.key for option in scored_splits(self._run.view)]
            self._pick(keys[(keys.index(self.chosen.key) + step) % len(keys)])

    def action_order(self) -> None:
        self._worst_first = not self._worst_first
        self.show_run(self._run)
        self._table.action_jump(0)

    def action_zoom(self) -> None:
        if self.has_class("-matrix-only") or self.has_class("-table-only"):
            self.remove_class("-matrix-only", "-table-only")
        else:
            self.add_class("-matrix-only" if self._matrix.has_focus else "-table-only")

    def on_split_bar_picked(self, event: SplitBar.Picked) -> None:
        self._pick(event.key)

    def on_table_highlighted(self, event: Table.Highlighted) -> None:
        if self.chosen and self._matrix.display:
            index = list(self.chosen.scores.per_class).index(self._table.labels[self._table.cursor])
            self._matrix.move_to(Offset(index, index))
        self._show_trend()

    def on_confusion_matrix_highlighted(self, event: ConfusionMatrix.Highlighted) -> None:
        if self.chosen:
            self._table.move_to(self._table.labels.index(list(self.chosen.scores.per_class)[event.true]))
            self._show_trend()

    def _pick(self, key: str) -> None:
        """Picking the newest epoch of a run that goes on means following it."""
        view = self._run.view if self._run else None
        newest = view and view.state in ACTIVE_STATES and not view.test and key == str(view.epochs[-1].epoch)
        self._picked = None if newest else key
        self.show_run(self._run)

    def _colour(self, label: str) -> str:
        return self.workbench.label_colour(label, self.chosen.scores.per_class if self.chosen else ())

    def _show_scores(self, run: OpenRun, chosen: Scored) -> None:
        scores, multilabel = chosen.scores, bool(run.view.data and run.view.data.task == "multilabel")
        self.set_class(multilabel, "-multilabel")
        if multilabel:
            self.remove_class("-matrix-only")
        else:
            self._matrix.show(scores, self._colour)
        verdict = self.query_one("#verdict", Static)
        verdict.display = bool(warning := scores.warning())
        verdict.update(plain(f"! {warning}" if warning else ""))
        self.query_one(ScoreTiles).show(scores, multilabel)
        self._table.show_scores(scores, self._colour, multilabel=multilabel, worst_first=self._worst_first)
        self._show_trend()

    def _show_trend(self) -> None:
        if not (self._run and self.chosen):
            return
        label, epochs = self._table.labels[self._table.cursor], self._run.view.epochs
        colour = self._colour(label)
        own = [
            (each.epoch, scores.f1)
            for each in epochs
            if (scores := each.validation.per_class.get(label)) and scores.f1 is not None
        ]
        mean = [(each.epoch, each.validation.macro_f1 or 0) for each in epochs]
        values = [value for _, value in own + mean]
        self._trend.legend = Content.assemble(plain(f"● {label}", colour), ("  ○ macro-F1", "$muted"))
        self._trend.show(
            [Series(mean, "$muted", marker="○"), Series(own, colour, marker="●")],
            x_range=(1, max(len(epochs), 2)),
            y_range=(max(min(values) - 0.02, 0), min(max(values) + 0.02, 1)),
        )
