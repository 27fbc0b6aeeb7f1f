"""The threshold control, under the curves that it moves along."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from textclf.analysis.targets import Outcome, Target, ThresholdReport
from textclf.errors import TextclfError
from textclf.sessions import Session
from textclf_tui.display import percent
from textclf_tui.jobs import Cancelled, LatestJob
from textclf_tui.screens import dialogs
from textclf_tui.screens.evaluate.curves import CurveCharts
from textclf_tui.screens.evaluate.source import RowSource, why_not
from textclf_tui.screens.evaluate.threshold_table import ALL, ThresholdTable
from textclf_tui.threads import run_in_thread
from textclf_tui.widgets.table import Table
from textclf_tui.widgets.text import plain, set_titles

if TYPE_CHECKING:
    from textclf.evaluating.thresholding import Choice, Thresholds

_ENDS = (0, 0.001, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.075)  # Finer there, where most probabilities are.
STEPS = sorted({*_ENDS, *(n / 20 for n in range(2, 19)), *(round(1 - end, 3) for end in _ENDS)})
TARGET_NOTE = (
    "Such as precision 95%, recall 90%, coverage 80%, or a threshold: 0.7. It is chosen on validation."
)
OUTDATED = (
    "The saved thresholds are for an earlier checkpoint, and are not used. Save new ones, or clear them."
)


class ThresholdControl(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "step(-1)", "Lower", tooltip="Thresholds: lower this one", priority=True),
        Binding("right,l", "step(1)", "Raise", tooltip="Thresholds: raise this one", priority=True),
        Binding("enter", "aim", "Target", tooltip="Thresholds: type a target or a value for this one"),
        Binding("w,ctrl+s", "save", "Save", tooltip="Thresholds: save them, so that predictions follow them"),
        Binding("u", "undo", "Undo", tooltip="Thresholds: drop the changes that are not saved", show=False),
        Binding("d,delete", "clear", "Clear", tooltip="Thresholds: remove the saved ones, after asking"),
    ]

    class Moved(Message):
        """A threshold has changed, so the curves should be validation's."""

    def __init__(self) -> None:
        super().__init__()
        self.table, self._charts = ThresholdTable(), CurveCharts()
        self._saved, self._doubts = Static(id="saved"), Static(id="doubts")
        self._job = LatestJob(self, in_turn=True)  # A held key would pile up copies of the answers.
        self._source: RowSource | None = None
        self._thresholds: Thresholds | None = None
        self._choice: Choice | None = None
        self.outcome: Outcome | None = None
        self._is_stepping = False

    @property
    def awaits_choice(self) -> bool:
        """Whether a key would act on thresholds that are about to be replaced. A step's are known at once."""
        return self._job.running and not self._is_stepping

    @property
    def unsaved(self) -> bool:
        return self._thresholds is not None and self._choice is not self._thresholds.saved

    def has_changes_for(self, session: Session) -> bool:
        return self.unsaved and self._source is not None and self._source.session is session

    def compose(self) -> ComposeResult:
        yield from (self._charts, self.table, self._saved, self._doubts)

    def show(self, source: RowSource, *, reread: bool = False) -> None:
        """Changes that are not saved last as long as their checkpoint does."""
        before, self._source = self._source, source
        same = before and (before.session, before.scored.epoch) == (source.session, source.scored.epoch)
        if not same or (reread and not self.unsaved):
            self._read(source)
        self._show_charts()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("save", "undo"):
            return self.unsaved
        if action == "clear":
            return self._source is not None and self._source.session.thresholds_file.exists()
        return action not in ("step", "aim") or self._choice is not None

    def action_step(self, direction: int) -> None:
        if not (self._thresholds and self._choice):
            return
        values = [self._values(self._choice)[label] or 0 for label in self._selected()]
        now = round(sum(values) / len(values), 9)
        beyond = [step for step in STEPS[::direction] if (step - now) * direction > 0]
        if beyond:  # At once, so that the next key goes on from here.
            target = Target(aim="threshold", value=beyond[0])
            self._choice = choice = self._thresholds.choose(target, self._selected(), self._choice)
            self._try(lambda: choice, is_step=True)
            self.post_message(self.Moved())

    def action_aim(self) -> None:
        def answered(text: str | None) -> None:
            if text and (thresholds := self._thresholds):
                target, start = Target.parse(text), self._choice
                labels = () if target.aim == "coverage" else self._selected()
                self._try(lambda: thresholds.choose(target, labels, start))
                self.post_message(self.Moved())

        heading = f"Target for {self.table.label or ALL}"
        self.app.push_screen(
            dialogs.TextDialog(heading, "precision 95%", TARGET_NOTE, Target.parse), answered
        )

    def action_undo(self) -> None:
        if thresholds := self._thresholds:
            self._try(lambda: thresholds.saved)

    def action_save(self) -> None:
        thresholds, choice = self._thresholds, self._choice
        if not (thresholds and choice):
            return

        def save() -> ThresholdReport:
            thresholds.save(choice)
            return thresholds.report()

        def saved(report: ThresholdReport) -> None:
            on_test = _on_test(report.test, self.table.label)
            self._show_choice()
            self._saved.update(plain(f"Saved: predictions follow these thresholds.{on_test}"))
            self._saved.display = True

        def failed(error: TextclfError) -> None:
            from textclf.evaluating.thresholding import NewCheckpointError

            self.app.push_screen(dialogs.ErrorDialog(error))
            if isinstance(error, NewCheckpointError) and self._source:
                self._read(self._source)

        run_in_thread(self, save, saved, failed)

    def action_clear(self) -> None:
        if not (source := self._source):
            return

        def clear() -> object:
            from textclf.evaluating.thresholding import change_thresholds

            return change_thresholds(source.session, clear=True)

        question, clearing = "The model will answer as it was trained.", dialogs.Choice("clear", "Clear", "d")
        start = partial(run_in_thread, self, clear, lambda _: self._read(self._source or source))
        dialogs.confirm(self, "Clear the saved thresholds?", question, clearing, start)

    def on_table_highlighted(self, event: Table.Highlighted) -> None:
        event.stop()
        self._show_charts()

    def on_table_selected(self, event: Table.Selected) -> None:
        event.stop()
        self.action_aim()

    def _selected(self) -> list[str]:
        label = self.table.label
        return [each for each in self.table.labels if each is not None and label in (None, each)]

    def _values(self, choice: Choice) -> dict[str, float | None]:
        """Giving the more probable of two classes is a threshold of one half."""
        problem = choice.decision.problem
        usual = [0.5 if problem.task == "binary" else None] * len(problem.labels)
        return dict(zip(problem.labels, choice.decision.thresholds or usual, strict=True))

    def _read(self, source: RowSource) -> None:
        def read(_: Cancelled) -> tuple[Thresholds, Outcome]:
            from textclf.evaluating.thresholding import Thresholds

            source.review()  # It fails where the scores in view are not the checkpoint's, as in a replay.
            thresholds = Thresholds(source.session)
            return thresholds, thresholds.on_validation(thresholds.saved)

        def done(found: tuple[Thresholds, Outcome]) -> None:
            self._thresholds, self.outcome = found
            self._choice = self._thresholds.saved
            self._show_choice()
            if (positive := self._choice.decision.problem.positive) is not None:
                self.table.move_to(self.table.labels.index(positive))
            self._show_charts()

        self._thresholds = self._choice = self.outcome = None
        self._is_stepping = False
        self._show_message(plain("Reading the rows…", "$muted"))
        self._job.start(read, done, lambda error: self._show_message(why_not(error)))

    def _try(self, make: Callable[[], Choice], *, is_step: bool = False) -> None:
        thresholds, self._is_stepping = self._thresholds, is_step
        assert thresholds

        def work(_: Cancelled) -> tuple[Choice, Outcome]:
            return (choice := make()), thresholds.on_validation(choice)

        def done(found: tuple[Choice, Outcome]) -> None:
            self._choice, self.outcome = found
            self._show_choice()

        def failed(error: TextclfError) -> None:
            self._show_choice()
            self.app.push_screen(dialogs.ErrorDialog(error))

        self.table.border_subtitle = plain("working…")
        self._job.start(work, done, failed)

    def _show_message(self, message: Content) -> None:
        self.table.show_message(message)
        set_titles(self.table, plain("Thresholds"), Content())
        self._saved.display = self._doubts.display = False
        self.refresh_bindings()

    def _show_choice(self) -> None:
        from textclf.evaluating.thresholding import doubts

        thresholds, choice, outcome = self._thresholds, self._choice, self.outcome
        if not (self._source and thresholds and choice and outcome):
            return
        self.table.show_outcome(outcome, self._values(choice), choice.targets, self._source.colour)
        if self.unsaved:
            state = plain("not saved", "$warning")
        else:
            state = (
                plain("as trained", "$muted") if choice is thresholds.trained else plain("saved", "$success")
            )
        rows = plain(f" · on {outcome.rows:,} validation rows · ", "not bold $muted")
        set_titles(self.table, plain("Thresholds") + rows + state, plain(_coverage_note(choice, outcome)))
        notices = doubts(choice, outcome) + [OUTDATED] * bool(thresholds.outdated)
        self._saved.display, self._doubts.display = False, bool(notices)
        self._doubts.update(Content("\n").join(plain(f"! {notice}") for notice in notices))
        self._show_charts()
        self.refresh_bindings()

    def _show_charts(self) -> None:
        if self._source and self.outcome:
            self._charts.show(self._source, self.table.label, self.outcome)
        else:
            self._charts.clear()


def _coverage_note(choice: Choice, outcome: Outcome) -> str:
    if choice.decision.problem.task == "multilabel":
        return f"{percent(1 - outcome.coverage)} of rows get no label"
    return (
        f"abstains on {percent(1 - outcome.coverage)} of rows"
        if outcome.coverage < 1
        else "answers every row"
    )


def _on_test(test: Outcome | None, label: str | None) -> str:
    if test is None:
        return ""
    counts = test if label is None else test.per_class[label]
    scores = f"precision {percent(counts.precision)}, recall {percent(counts.recall)}"
    return f" For information, {label or ALL} on test: {scores}."
