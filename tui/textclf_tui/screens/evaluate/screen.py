"""The Evaluate pane: how the open run scores on one split."""

import json
from typing import ClassVar, Literal

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from textclf.sessions import RunView
from textclf.sessions.events import ACTIVE_STATES
from textclf_tui.display import percent
from textclf_tui.open_run import OpenRun
from textclf_tui.screens.evaluate.classes import ClassTable
from textclf_tui.screens.evaluate.matrix import ConfusionMatrix
from textclf_tui.screens.evaluate.pairs import PairTable
from textclf_tui.screens.evaluate.rows import JudgedRows, Wanted
from textclf_tui.screens.evaluate.source import RowSource
from textclf_tui.screens.evaluate.splits import Scored, SplitBar, choose, scored_splits
from textclf_tui.screens.evaluate.thresholds import ThresholdControl
from textclf_tui.screens.evaluate.tiles import ScoreTiles
from textclf_tui.screens.evaluate.trend import TrendChart
from textclf_tui.screens.run_pane import RunPane, waiting_for_epoch
from textclf_tui.widgets.table import Table
from textclf_tui.widgets.text import plain
from textclf_tui.wording.labels import label_names
from textclf_tui.wording.runs import kept_word
from textclf_tui.wording.scores import percent_range

View = Literal["scores", "rows", "thresholds"]
MOST_MATRIX_CLASSES = 12  # With more, the most confused pairs lead.


class EvaluateScreen(RunPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Scores", tooltip="Go back to the scores"),
        Binding("m", "mistakes", "Mistakes", tooltip="List every mistake, the most confident first"),
        Binding(
            "v", "curves", "Curves", tooltip="Show ROC, precision-recall, calibration and the thresholds"
        ),
        Binding("right_square_bracket", "switch(1)", "Split/epoch", tooltip="Show the next split or epoch"),
        Binding(
            "left_square_bracket",
            "switch(-1)",
            "Previous",
            tooltip="Show the previous split or epoch",
            show=False,
        ),
        Binding("c", "pairs", "Pairs", tooltip="Show or hide the most confused pairs of classes"),
        Binding("r", "shares", "Shares", tooltip="Show counts in the matrix, or shares of each row"),
        Binding("o", "order", "Order", tooltip="List classes by name, or lowest F1 first"),
        Binding("z", "zoom", "Zoom", tooltip="Give the whole pane to the focused box, or give it back"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._matrix, self._table = ConfusionMatrix(), ClassTable()
        self._pairs, self._rows, self._control = PairTable(), JudgedRows(), ThresholdControl()
        self._confusion = Vertical(self._pairs, self._matrix, id="confusion")
        self._trend = TrendChart()
        self._run: OpenRun | None = None
        self._picked: str | None = None
        self._adjusting = False  # Thresholds have moved, so validation is shown until their view is left.
        self._remark = ""  # On entering the view that is shown.
        self._worst_first = False
        self._drawn: object = None
        self._view: View = "scores"
        self._came_from: Widget | None = None
        self._source: RowSource | None = None
        self.chosen: Scored | None = None

    def compose(self) -> ComposeResult:
        yield self.placeholder
        with Vertical(classes="content"):
            yield SplitBar()
            yield Static(id="verdict")
            yield ScoreTiles()
            yield Static(id="remarks")
            with Container(id="breakdown"):
                yield self._confusion
                yield Vertical(self._table, self._trend, id="by-class")
            yield from (self._rows, self._control)

    def show_run(self, run: OpenRun | None) -> None:
        if run is not self._run:
            self._run, self._picked, self._source = run, None, None
            if self._view != "scores" and self.has_focus_within:  # Or a hidden box would keep the keys.
                self.call_after_refresh(self.entered)
            self._set_view("scores")
        options = self._options()
        if not (run and options):
            self.chosen = None
            self.show_instead(waiting_for_epoch(run))
            return
        self.chosen = chosen = choose(options, "validation" if self._adjusting else self._picked, run.view)
        self.query_one(SplitBar).show(options, chosen)
        is_new = self._source is None
        if not self._source or self._source.scored.scores is not chosen.scores:
            self._use_source(run, chosen)
        if (subject := (id(chosen.scores), len(run.view.epochs), self._worst_first, run)) != self._drawn:
            self._drawn = subject
            self._show_scores(run, chosen)
        if is_new:
            self._lead_with_pairs(
                bool(chosen.scores.confusion) and len(chosen.scores.per_class) > MOST_MATRIX_CLASSES
            )
        self._show_remarks(run, chosen)
        self.show_instead(None)

    def holds_keys(self) -> bool:
        """Keys that follow a request for rows or thresholds are meant for those."""
        return {"rows": self._rows.is_reading, "thresholds": self._control.awaits_choice}.get(
            self._view, False
        )

    def text_to_copy(self) -> str:
        if self._view == "rows":
            return row.text if (row := self._rows.selected) else ""
        if self._view == "thresholds":
            return self._control.outcome.model_dump_json(indent=1) if self._control.outcome else ""
        return json.dumps(self.chosen.scores.reported(), indent=1, ensure_ascii=False) if self.chosen else ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        scores = self._view == "scores"
        single_label = scores and not self.has_class("-multilabel")
        applies = {"switch": True, "back": not scores, "pairs": single_label, "shares": single_label}
        applies |= dict.fromkeys(("order", "zoom", "mistakes", "curves"), scores)
        if action in applies:
            return self.chosen is not None and applies[action]
        return super().check_action(action, parameters)

    def action_back(self) -> None:
        self._set_view("scores")
        self.show_run(self._run)
        (self._came_from or self).focus()

    def action_mistakes(self) -> None:
        self._list(Wanted())

    def action_curves(self) -> None:
        if source := self._enter("thresholds"):
            self._control.show(source, reread=True)
            self._control.table.focus()

    def action_pairs(self) -> None:
        self.toggle_class("-pairs")
        self.remove_class("-table-only")
        (self._pairs if self.has_class("-pairs") else self._matrix).focus()

    def action_shares(self) -> None:
        self._matrix.toggle_shares()
        if not self._matrix.display:
            self.action_pairs()

    def action_switch(self, step: int) -> None:
        if self._run and self.chosen:
            keys = [option.key for option in self._options()]
            self._pick(keys[(keys.index(self.chosen.key) + step) % len(keys)])

    def action_order(self) -> None:
        self._worst_first = not self._worst_first
        self.show_run(self._run)
        self._table.action_jump(0)

    def action_zoom(self) -> None:
        if self.has_class("-matrix-only") or self.has_class("-table-only"):
            self.remove_class("-matrix-only", "-table-only")
        else:
            self.add_class("-matrix-only" if self._confusion.has_focus_within else "-table-only")

    def on_split_bar_picked(self, event: SplitBar.Picked) -> None:
        self._pick(event.key)

    def on_table_highlighted(self, event: Table.Highlighted) -> None:
        label = self._table.labels[self._table.cursor]
        if self._pairs.has_focus:
            self._follow_pair()
        elif not self.has_class("-multilabel"):
            self._matrix.move_to_pair(label, label)
        self._show_trend()

    def on_table_selected(self) -> None:
        if self._pairs.has_focus:
            self._list(Wanted(cell=self._pairs.pair))
        else:
            self._list(Wanted(label=self._table.labels[self._table.cursor]))

    def on_confusion_matrix_selected(self) -> None:
        self._list(Wanted(cell=self._matrix.pair))

    def on_judged_rows_opened(self, event: JudgedRows.Opened) -> None:
        self.workbench.open_in_predict(event.row.text, label_names(event.row.true), event.row.about)

    async def on_judged_rows_doubted(self, event: JudgedRows.Doubted) -> None:
        await self.workbench.open_in_audit(event.rows)

    def on_threshold_control_moved(self) -> None:
        self._adjusting = True
        self.show_run(self._run)

    def on_confusion_matrix_highlighted(self, event: ConfusionMatrix.Highlighted) -> None:
        if self.chosen:
            self._table.move_to(self._table.labels.index(list(self.chosen.scores.per_class)[event.true]))
            self._show_trend()

    def _lead_with_pairs(self, leading: bool) -> None:
        self.set_class(leading, "-pairs")
        if leading:
            self._pairs.move_to(0)
            self._follow_pair()
            self._show_trend()

    def _follow_pair(self) -> None:
        if pair := self._pairs.pair:
            self._matrix.move_to_pair(*pair)
            self._table.move_to(self._table.labels.index(pair[0]))

    def _options(self) -> list[Scored]:
        return scored_splits(self._run.view, with_rows=self._view != "scores") if self._run else []

    def _set_view(self, view: View) -> None:
        self._view, self._adjusting, self._remark = view, False, ""
        self.set_class(view == "rows", "-rows")
        self.set_class(view == "thresholds", "-thresholds")

    def _enter(self, view: View) -> RowSource | None:
        """Those views need rows, so any other epoch gives way to the one that is kept."""
        if not (self._run and self.chosen and (best := self._run.view.best)):
            return None
        if self._picked and self._picked.isdigit():
            self._picked = "validation"
        self._came_from = self.screen.focused
        self._set_view(view)
        if self.chosen.epoch != best.epoch:
            word = kept_word(self._run.view)
            self._remark = f"Only the {word} epoch has its rows saved, so this is epoch {best.epoch}."
        self.show_run(self._run)
        return self._source

    def _list(self, wanted: Wanted) -> None:
        if source := self._enter("rows"):
            self._rows.show(source, wanted)
            self._rows.table.focus()

    def _use_source(self, run: OpenRun, chosen: Scored) -> None:
        self._source = source = RowSource(run.session, chosen, self._colour)
        if self._view == "rows":
            self._rows.show(source)
        elif self._view == "thresholds":
            self._control.show(source)

    def _show_remarks(self, run: OpenRun, chosen: Scored) -> None:
        lines = [_on_unedited_labels(run.view)] if chosen.split == "test" and run.view.test_original else []
        if self._control.has_changes_for(run.session):
            lines.append(plain("Thresholds are changed but not saved: v shows them.", "$warning"))
        elif run.session.thresholds_file.exists():
            lines.append(
                plain("These scores are as trained, without the saved thresholds: v shows those.", "$muted")
            )
        if self._view != "scores":
            lines = [plain(self._remark, "$muted")] if self._remark else []
        remarks, text = self.query_one("#remarks", Static), Content("\n").join(lines)
        remarks.display = bool(lines)
        if remarks.content != text:
            remarks.update(text)

    def _pick(self, key: str) -> None:
        """Picking the newest epoch of a run that goes on means following it."""
        view = self._run.view if self._run else None
        newest = view and view.state in ACTIVE_STATES and not view.test and key == str(view.epochs[-1].epoch)
        self._picked, self._adjusting = None if newest else key, False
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
            self._pairs.show_scores(scores, self._colour)
        verdict = self.query_one("#verdict", Static)
        verdict.display = bool(warning := scores.warning())
        verdict.update(plain(f"! {warning}" if warning else ""))
        self.query_one(ScoreTiles).show(scores, multilabel)
        self._table.show_scores(scores, self._colour, multilabel=multilabel, worst_first=self._worst_first)
        self._show_trend()

    def _show_trend(self) -> None:
        if self._run and self.chosen:
            label = self._table.labels[self._table.cursor]
            self._trend.show_label(self._run.view.epochs, label, self._colour(label))


def _on_unedited_labels(view: RunView) -> Content:
    scores = view.test_original
    assert scores
    intervals = scores.intervals()
    line = plain("Test labels were edited. Unedited: ", "$warning")
    for name, key in (
        ("accuracy" if scores.confusion else "exact match", "accuracy"),
        ("macro-F1", "macro_f1"),
    ):
        line += plain(f"{name} ") + plain(percent(getattr(scores, key)), "bold")
        line += plain(f" {percent_range(intervals[key])}  ", "$muted")
    return line.rstrip()
