"""The Train pane: the next run's settings beside the open run or a search. A narrow screen shows one."""

from typing import TYPE_CHECKING, ClassVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from textclf.errors import TextclfError
from textclf.sessions import Session
from textclf.settings import Settings
from textclf.tuning import Request
from textclf_tui.display import shown
from textclf_tui.open_run import OpenRun
from textclf_tui.run_data import division
from textclf_tui.screens.dialogs import Choice, ChoiceDialog, confirm
from textclf_tui.screens.run_pane import SESSIONS_HINT, TRAIN_HINT, RunPane
from textclf_tui.screens.train.choices import NAME
from textclf_tui.screens.train.estimate import Estimate
from textclf_tui.screens.train.form import SettingsForm
from textclf_tui.screens.train.leaderboard import Leaderboard
from textclf_tui.screens.train.monitor import RunMonitor
from textclf_tui.screens.train.tune_dialog import TuneDialog
from textclf_tui.widgets.text import hinted, key_hint, plain
from textclf_tui.wording.searches import settings_text

if TYPE_CHECKING:
    from textclf_tui.screens.data.screen import DataScreen

TUNE_HINT = key_hint("u", "search for the best", "app.simulate_key('u')")


class TrainScreen(RunPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "toggle_form", "Settings", tooltip="Switch between the settings and the run"),
        Binding("b", "show_board", "Leaderboard", tooltip="Show the leaderboard of the run's search"),
        Binding("u", "tune", "Tune", tooltip="Search models and settings for a given time"),
        Binding("a", "train_again", "Again", tooltip="Fill the form with this run's or trial's settings"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.form = SettingsForm()
        self._monitor = RunMonitor()
        self.leaderboard = Leaderboard()
        self._estimate = Estimate(self, lambda: self.workbench.show_run())
        self._shown: object = None
        self._editing = True
        self._asked = ("5m", "all")  # The last search's budget and models.

    def compose(self) -> ComposeResult:
        yield self.form
        yield self.placeholder
        yield self._monitor
        yield self.leaderboard

    def entered(self) -> None:
        if self._editing:
            self.form.table.focus()
        elif self.has_class("-board"):
            self.leaderboard.table.focus()
        else:
            (self if self.has_class("-waiting") else self._monitor.progress).focus()

    def on_resize(self) -> None:
        self._arrange()

    def show_run(self, run: OpenRun | None) -> None:
        trainer, board = self.workbench.runs.trainer, self.workbench.runs.board
        self.form.offer_classes(self._positive_classes())
        self.form.show_plan(self._plan(), can_start=bool(self.workbench.check_action("train", ())))
        self.set_class(bool(run and run.replay), "-replay")
        if run:
            self._monitor.show(run)
            self.show_instead(None)
        elif trainer.busy:
            self.show_instead(plain("Checking the data…", "$muted"))
        else:
            self.show_instead(
                hinted("A run's progress and curves appear here.", TRAIN_HINT, TUNE_HINT, SESSIONS_HINT)
            )
        # A search stays the subject while one trial after another leads it.
        leads = bool(board and self.workbench.runs.is_open(board.winner))
        if (subject := board if leads else run or trainer.busy) != self._shown:
            self._shown = subject
            self.set_class(bool(leads and board and board.is_live and not self.workbench.replaying), "-board")
            self._watch_run(bool(subject))
        if board and self.has_class("-board"):
            self.leaderboard.show(board, run.view if run and leads else None)
        elif self.has_class("-board"):
            self._show_board(False)

    def session_at_hand(self) -> Session | None:
        return self.leaderboard.selected_session() if self.has_class("-board") else super().session_at_hand()

    def text_to_copy(self) -> str:
        return self.leaderboard.command() if self.has_class("-board") else super().text_to_copy()

    def load_settings_of(self, session: Session) -> None:
        """Fill the form with the settings that were chosen for a session, and offer to open its data."""
        app = self.workbench
        try:
            manifest = session.manifest
            self.form.load(manifest.settings)
        except TextclfError as error:
            app.show_error(error)
            return
        if app.replaying:
            app.runs.end_replay()
        self.show_run(app.runs.open)
        self._watch_run(False)
        source, name = manifest.source, shown(session.name)

        async def answered(choice: str | None) -> None:
            if choice and source:
                await app.action_show_tab("data")
                data = cast("DataScreen", app.panes["data"])
                data.call_after_refresh(data.opener.open, source)  # After any source that it starts with.
                await app.action_show_tab("train")

        if source and not (app.dataset and app.dataset.source == source):
            other = f"{app.dataset.name} is open" if app.dataset else "no data is open"
            if app.dataset and app.dataset.name == manifest.data_name:
                other = "what is open is read in another way"
            question = (
                f"The form has the settings of {name}. It trained on {manifest.data_name}, and {other}."
            )
            app.push_screen(ChoiceDialog("Open its data?", question, [Choice("open", "Open", "o")]), answered)
        else:
            app.notify(f"The form has the settings of {name}.", timeout=3, markup=False)

    def divide_like(self, session: Session) -> None:
        """Give the form a run's seed and shares, so that Audit and the next run have that run's splits."""
        app = self.workbench
        theirs, ours = division(Settings.model_validate(session.manifest.settings)), division(app.settings)
        if differing := {name: value for name, value in theirs.items() if value != ours[name]}:
            self.form.take(differing)
            app.settings = self.form.choices.settings
            app.notify(f"To match this run's splits, Train now has {settings_text(differing)}.", markup=False)

    def forget_name(self) -> None:
        """A name serves one run."""
        self.form.set(NAME, "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        runs, on_board = self.workbench.runs, self.has_class("-board")
        if action == "toggle_form":
            return bool(runs.open and not runs.open.replay)
        if action == "show_board":
            return bool(runs.board and not self.workbench.replaying and (self._editing or not on_board))
        if action == "tune":
            return self.workbench.check_action("train", ())
        if action == "train_again":
            return bool(self.leaderboard.selected if on_board else runs.open)
        if action in ("pause", "go_on") and on_board:
            return False
        if action == "stop" and on_board:
            return bool(runs.board and runs.board.is_live)
        return super().check_action(action, parameters)

    def action_toggle_form(self) -> None:
        self._watch_run(self.form.has_focus_within)

    def action_show_board(self) -> None:
        self._show_board(True)

    def action_train_again(self) -> None:
        if session := self.session_at_hand():
            self.load_settings_of(session)

    def action_tune(self) -> None:
        app, choices = self.workbench, self.form.choices
        if (dataset := app.dataset) is None:
            app.notify("Open data first: 1, then o.", timeout=3)
            return

        def start(request: Request | None) -> None:
            if request and not app.runs.trainer.starting:
                self._asked = dialog.typed
                app.runs.tune(dataset, request, choices.name, started=self.forget_name)

        dialog = TuneDialog(dataset.name, *self._asked, choices.changes, must_wait=app.runs.trainer.busy)
        app.push_screen(dialog, start)

    def action_stop(self) -> None:
        runs = self.workbench.runs
        if not (self.has_class("-board") or runs.is_searching):
            super().action_stop()
            return
        question = "The best trial so far wins, and is scored on the test split."
        confirm(self, "End the search?", question, Choice("stop", "End it", "s"), runs.stop_search)

    def on_leaderboard_chosen(self, event: Leaderboard.Chosen) -> None:
        self.workbench.runs.open_trial(event.session, then=lambda: self._show_board(False))

    def on_settings_form_changed(self, event: SettingsForm.Changed) -> None:
        self.workbench.settings = event.settings
        self.show_run(self.workbench.runs.open)

    def _show_board(self, showing: bool) -> None:
        self.set_class(showing, "-board")
        self._watch_run(True)
        self.workbench.show_run()

    def _positive_classes(self) -> tuple[str, ...] | None:
        """Edits may rename or merge them, so then a class is typed."""
        if (dataset := self.workbench.dataset) is None or self.workbench.edits:
            return None
        return dataset.labels if dataset.task == "binary" else ()

    def _watch_run(self, watching: bool) -> None:
        self._editing = not watching
        self._arrange()
        if self.display:
            self.entered()

    def _arrange(self) -> None:
        """A class restyles the whole pane, so it is set only where it changes the layout."""
        narrow = self.screen.has_class("-narrow")
        self.set_class(narrow and self._editing, "-editing")
        self.set_class(narrow and not self._editing, "-watching")

    def _plan(self) -> Content:
        dataset, settings = self.workbench.dataset, self.workbench.settings
        if dataset is None:
            return key_hint("1", "choose the data", "app.show_tab('data')")
        device = settings.device
        if device == "auto":
            device = self.workbench.runs.devices.get(settings.model, "")
        if settings.devices:
            device = ", ".join(settings.devices)
        facts = [device, self._estimate.wording(dataset, settings)]
        if (queued := len(self.workbench.runs.trainer.unfinished) - 1) > 0:
            facts.append(f"{queued} queued")
        edited = ", edited" * bool(self.workbench.edits)
        size = f" · {len(dataset):,} rows{edited}\n{' · '.join(filter(None, facts))}"
        return plain(dataset.name, "bold") + plain(size, "$muted", multiline=True)
