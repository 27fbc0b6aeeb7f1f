"""One run as it goes: progress, curves, epochs and notes."""

from textual.app import ComposeResult
from textual.containers import Container, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from textclf.sessions import RunView
from textclf.sessions.events import ACTIVE_STATES, EpochEnded
from textclf_tui.display import decimal, duration, percent
from textclf_tui.open_run import OpenRun
from textclf_tui.screens.dialogs import naming_fields
from textclf_tui.screens.train.progress import RunProgress
from textclf_tui.widgets.curves import AccuracyChart, LossChart
from textclf_tui.widgets.run_text import METRIC_NAMES, metric_value
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import key_hint, plain, set_titles
from textclf_tui.wording.runs import kept_word, refit_note
from textclf_tui.wording.scores import headline_text

EVALUATE = key_hint("3", "evaluate", "app.show_tab('evaluate')")
NEXT_STEPS = Content("  ").join([EVALUATE, key_hint("4", "predict", "app.show_tab('predict')")])
AGAIN = key_hint("a", "train it again", "app.simulate_key('a')")


class RunMonitor(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="content")
        self.progress = RunProgress(classes="panel")
        self._charts = (LossChart(), AccuracyChart())
        self._epochs = Table(
            empty=plain("Scores appear as each epoch ends.", "$muted"), id="epochs", classes="panel"
        )
        self._epochs.border_title = "Epochs"
        self._notes = Static()

    def compose(self) -> ComposeResult:
        yield self.progress
        yield Container(*self._charts, id="curves")
        with Container(id="record"):
            yield self._epochs
            with VerticalScroll(id="notes", classes="panel") as notes:
                notes.border_title = "Notes"
                yield self._notes

    def show(self, run: OpenRun) -> None:
        view = run.view
        title = plain(run.session.name) + plain(f" · {run.model}", "not bold $muted")
        set_titles(self.progress, title, plain(view.started.device if view.started else ""))
        events = run.timeline.events
        self.progress.show(view, events[-1].time if run.is_live and events else None)
        for chart in self._charts:
            chart.show_run(view)
        self._show_epochs(view)
        notes = _notes(view, has_lost=run.session.winner() is not None)
        self.set_class(bool(notes), "-noted")
        if self._notes.content != (text := Content("\n").join(notes)):
            self._notes.update(text)

    def _show_epochs(self, view: RunView) -> None:
        metric = view.epochs[0].metric if view.epochs else "macro_f1"
        metric = "macro_f1" if metric in ("loss", "accuracy") else metric  # Those have columns already.
        best, table, mark = view.best, self._epochs, f"◆ {kept_word(view)}"
        following = table.cursor >= table.count - 1
        table.columns = [
            Column("epoch", len(f"{len(view.epochs)} {mark}"), "left"),
            Column("train loss", 10, most=22, optional=2),
            Column("train acc", 9, most=22, optional=3),
            Column("val loss", 8, most=22, optional=1),
            Column("val acc", 7, most=22),
            Column(f"val {METRIC_NAMES[metric]}", len(METRIC_NAMES[metric]) + 4, most=22),
            Column("time", 7, most=18, optional=4),
        ]

        def cells(epoch: EpochEnded) -> list[Cell]:
            texts = [
                f"{epoch.epoch} {mark}" if epoch is best else str(epoch.epoch),
                decimal(epoch.train_loss),
                percent(epoch.train_accuracy),
                decimal(epoch.validation_loss),
                percent(epoch.validation.accuracy),
                metric_value(metric, getattr(epoch.validation, metric)),
                duration(epoch.seconds),
            ]
            return [plain(text, "bold $success" if epoch is best else "") for text in texts]

        table.show(len(view.epochs), lambda row: cells(view.epochs[row]))
        if following:
            table.move_to(table.count - 1)


def _notes(view: RunView, has_lost: bool) -> list[Content]:
    """What matters most comes first, as a short screen shows only two lines."""
    notes = []
    if view.error:
        notes.append(plain(f"✗ {view.error}", "bold $error"))
    if view.state == "interrupted":
        notes.append(
            plain("! The process that trained this run has gone. Resume it from Sessions.", "$warning")
        )
    scores = view.test or (view.best.validation if view.best else None)
    warning = scores.warning() if scores and view.state not in ACTIVE_STATES else None
    if warning:
        notes.append(plain(f"! {warning}", "bold $warning"))
    if scores and view.state not in ACTIVE_STATES:
        split = "Test" if view.test else "Validation"
        result = f"{split} {headline_text(scores)}.  "
        notes.append(plain(result, "bold") + (EVALUATE if has_lost else NEXT_STEPS))
    if has_lost and view.state not in ACTIVE_STATES:
        notes.append(plain("This trial lost, so its model was not kept.  ", "$muted") + AGAIN)
    elif view.state == "stopped":
        notes.append(plain("It can go on: c in Sessions.", "$muted"))
    elif refitted := refit_note(view):
        notes.append(plain(refitted, "$muted"))
    told = (naming_fields(text, "In Data, r has that field.") for text in view.notices if text != warning)
    return notes + [plain(f"· {text}", "$muted") for text in told][::-1]
