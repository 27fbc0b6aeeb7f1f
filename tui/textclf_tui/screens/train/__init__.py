"""The Train pane: the next run's settings beside the open run. A narrow screen shows one at a time."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from textclf_tui.open_run import OpenRun
from textclf_tui.screens.run_pane import SESSIONS_HINT, TRAIN_HINT, RunPane
from textclf_tui.screens.train.choices import NAME
from textclf_tui.screens.train.estimate import Estimate
from textclf_tui.screens.train.form import SettingsForm
from textclf_tui.screens.train.monitor import RunMonitor
from textclf_tui.widgets.text import hinted, key_hint, plain


class TrainScreen(RunPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "toggle_form", "Settings", tooltip="Switch between the settings and the run"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.form = SettingsForm()
        self._monitor = RunMonitor()
        self._estimate = Estimate(self, lambda: self.workbench.show_run())
        self._shown: object = None
        self._editing = True

    def compose(self) -> ComposeResult:
        yield self.form
        yield self.placeholder
        yield self._monitor

    def entered(self) -> None:
        if self._editing:
            self.form.table.focus()
        else:
            (self if self.has_class("-waiting") else self._monitor.progress).focus()

    def on_resize(self) -> None:
        self._arrange()

    def show_run(self, run: OpenRun | None) -> None:
        trainer = self.workbench.runs.trainer
        self.form.show_plan(self._plan(), can_start=bool(self.workbench.check_action("train", ())))
        self.set_class(bool(run and run.replay), "-replay")
        if run:
            self._monitor.show(run)
            self.show_instead(None)
        elif trainer.busy:
            self.show_instead(plain("Checking the data…", "$muted"))
        else:
            self.show_instead(hinted("A run's progress and curves appear here.", TRAIN_HINT, SESSIONS_HINT))
        if (subject := run or trainer.busy) != self._shown:
            self._shown = subject
            self._watch_run(bool(subject))

    def forget_name(self) -> None:
        """A name serves one run."""
        self.form.set(NAME, "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "toggle_form":
            run = self.workbench.runs.open
            return bool(run and not run.replay)
        return super().check_action(action, parameters)

    def action_toggle_form(self) -> None:
        self._watch_run(self.form.has_focus_within)

    def on_settings_form_changed(self, event: SettingsForm.Changed) -> None:
        self.workbench.settings = event.settings
        self.show_run(self.workbench.runs.open)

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
        size = f" · {len(dataset):,} rows\n{' · '.join(filter(None, facts))}"
        return plain(dataset.name, "bold") + plain(size, "$muted", multiline=True)
