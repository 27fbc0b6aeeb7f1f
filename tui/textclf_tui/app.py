"""The workbench: six panes around one data set and one open run.

A pane reaches the app as `self.workbench`. The Data pane uses it in these ways:

- `workbench.use_dataset(dataset)` hands over the whole `Dataset` once it is loaded, and `None` when it starts
  to load another. The t key trains on it. Given no source, the pane loads the built-in sample.
- `workbench.settings` is the Train form's last valid `Settings`. To follow it, call
  `self.watch(self.workbench, "settings", callback)`.
- `workbench.edits` sums up the label edits that a run on that data would use. Audit keeps it current.
- `workbench.open_in_predict(text)` shows the Predict pane with that text in its prompt.
- `workbench.label_colour(label, labels)` is the label's colour, as a style for `Content`.

Slow work goes through `threads.run_in_thread`, errors through `workbench.show_error`, and users' text through
`widgets.text.plain`. The screen has the class -narrow under 110 columns, else -wide, and -short under 34
rows, else -tall.
"""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, ClassVar, cast

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.reactive import var

from textclf.data.source import Source
from textclf.errors import TextclfError
from textclf.sessions import Session, SessionStore
from textclf.settings import Settings
from textclf_tui import run_data
from textclf_tui.display import shown
from textclf_tui.key_order import KeyOrder
from textclf_tui.keys import app_keys, pane_keys
from textclf_tui.runs import Runs
from textclf_tui.screens.dialogs import Choice, ChoiceDialog, ErrorDialog
from textclf_tui.screens.help import HelpDialog
from textclf_tui.screens.palette import open_palette
from textclf_tui.screens.pane import Pane
from textclf_tui.screens.quitting import quit_safely
from textclf_tui.theme import DARK, LIGHT, LabelColours, has_braille, starting_theme
from textclf_tui.widgets.frame import SMALLEST, KeyBar, TabBar, TooSmall, WarningBar, is_typing
from textclf_tui.widgets.replay_bar import ReplayBar

if TYPE_CHECKING:
    from textclf.data import Dataset
    from textclf_tui.screens.audit.screen import AuditScreen
    from textclf_tui.screens.audit.search import Brought
    from textclf_tui.screens.data.opener import Opener
    from textclf_tui.screens.data.screen import DataScreen
    from textclf_tui.screens.predict.screen import PredictScreen
    from textclf_tui.screens.train.screen import TrainScreen

# Only the first pane is imported before the first paint. The others follow one by one.
TABS = {
    "data": "textclf_tui.screens.data.screen:DataScreen",
    "train": "textclf_tui.screens.train.screen:TrainScreen",
    "evaluate": "textclf_tui.screens.evaluate.screen:EvaluateScreen",
    "predict": "textclf_tui.screens.predict.screen:PredictScreen",
    "sessions": "textclf_tui.screens.sessions.screen:SessionsScreen",
    "audit": "textclf_tui.screens.audit.screen:AuditScreen",
}
PREPARE_SECONDS = 0.3
WARM_UP_SECONDS = 2.0  # After the data is shown. Someone who is only after a saved session has left by then.
MOST_COPIED = 50_000  # Characters. Terminals drop a longer clipboard sequence whole.


def _also_in_fields(key: str, field_key: str, action: str, name: str, meaning: str) -> Iterator[Binding]:
    """The second key has priority, or a text field's own use of it would win."""
    for each in (key, field_key):
        yield Binding(each, action, name, show=False, tooltip=meaning, priority=each == field_key)


class Workbench(App[None], inherit_bindings=False):
    TITLE = "textclf"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False  # Textual's own finds its commands too late for keys typed ahead.
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            binding
            for n, tab in enumerate(TABS, 1)
            for binding in _also_in_fields(
                f"{n}", f"f{n}", f"show_tab({tab!r})", tab.title(), f"Go to {tab.title()}"
            )
        ),
        Binding(
            "escape", "leave_field", "Leave field", tooltip="Leave a text field, so that letters are keys"
        ),
        Binding(
            "t", "train", "Train", tooltip="Train on the open data with the current settings", id="always"
        ),
        *_also_in_fields("E", "f7", "export", "Export", "Export the model, a report or the settings"),
        Binding("O", "open_run_data", "Run's data", tooltip="Open the data of the open run", show=False),
        Binding("ctrl+p", "palette", "Commands", tooltip="Search the commands"),
        Binding("ctrl+t", "toggle_theme", "Theme", tooltip="Switch between dark and light", show=False),
        Binding(
            "ctrl+b", "toggle_braille", "Charts", tooltip="Draw charts with or without braille", show=False
        ),
        *_also_in_fields("y", "ctrl+y", "copy", "Copy", "Copy the row, scores, answer or session's path"),
        Binding("question_mark", "help", "Help", tooltip="List the keys", id="always"),
        Binding("q,ctrl+q,ctrl+c", "quit", "Quit", tooltip="Quit, asking first during a run", id="always"),
    ]

    dataset: var[Dataset | None] = var(None)
    edits: var[str] = var("", init=False)
    settings: var[Settings] = var(Settings, init=False)
    braille: var[bool] = var(has_braille)

    def __init__(
        self,
        *,
        store: SessionStore,
        source: Source | None = None,
        session: Session | None = None,
        replay_speed: float | None = None,
    ) -> None:
        """A `session` is shown live, or replayed if there is a speed."""
        super().__init__()
        self.store, self._source, self._session, self._speed = store, source, session, replay_speed
        self.label_colour = LabelColours()
        self.runs = Runs(self)
        self.key_order = KeyOrder(self, self._holds_keys)
        self.tab = ""
        self.panes: dict[str, Pane] = {}
        self._train_when_loaded = self._has_begun_reading = False
        self._tab_bar, self._key_bar, self._replay_bar = TabBar(list(TABS)), KeyBar(), ReplayBar()
        self._pane_holder, self._too_small = Container(id="panes"), TooSmall()
        self._warning_bar = WarningBar()
        self._followed: Source | None = None  # The last run's data that was opened unasked.
        self._mounting = asyncio.Lock()
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = starting_theme().name

    def compose(self) -> ComposeResult:
        yield from (self._tab_bar, self._warning_bar, self._pane_holder)
        yield from (self._replay_bar, self._key_bar, self._too_small)

    async def on_mount(self) -> None:
        self.runs.follow()
        self.watch(self.screen, "focused", self._focus_moved, init=False)
        if self._session:
            self.runs.open_session(self._session, self._speed)
        await self.action_show_tab("train" if self._session else "data")

    def on_ready(self) -> None:
        # Data is left out: it starts to read as it is mounted, which a replay has no use for.
        for turn, tab in enumerate(list(TABS)[1:]):
            self.set_timer(PREPARE_SECONDS * (turn + 2), partial(self._prepare, tab))
        self.set_timer(PREPARE_SECONDS, self.runs.look_for_others)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.key_order.put(partial(super().on_event, event), event)
        else:
            await super().on_event(event)

    def on_resize(self, event: events.Resize) -> None:
        self._too_small.display = event.size.width < SMALLEST.width or event.size.height < SMALLEST.height

    def watch_settings(self) -> None:
        self.set_timer(WARM_UP_SECONDS, self._warm_up)

    def use_dataset(self, dataset: Dataset | None) -> None:
        self.edits, self.dataset = "", dataset
        if dataset and "train" in self.panes:
            cast("TrainScreen", self.panes["train"]).form.forget_other_classes(dataset.labels)
        self.show_run()
        if dataset is not None:
            self.set_timer(WARM_UP_SECONDS, self._warm_up)
            if self._train_when_loaded:
                self.call_later(self.action_train)
        if dataset is not None or self._has_begun_reading:  # An early t was not meant for other data.
            self._train_when_loaded = False
        self._has_begun_reading = True

    def open_in_predict(self, text: str, true: Sequence[str] = (), about: str | None = None) -> None:
        """A row that is tried again brings its `true` labels, and the label that it was listed for."""

        async def show() -> None:
            await self.action_show_tab("predict")
            cast("PredictScreen", self.panes["predict"]).try_text(text, true, about)

        if self.replaying:
            self.runs.end_replay()
        self.call_later(show)

    async def open_in_audit(self, rows: Brought) -> None:
        """Rows that the open run was scored on."""
        await self._prepare("train")
        if run := self.runs.open:
            cast("TrainScreen", self.panes["train"]).divide_like(run.session)
        await self.action_show_tab("audit")
        cast("AuditScreen", self.panes["audit"]).bring(rows)

    async def train_again(self, session: Session) -> None:
        await self.action_show_tab("train")
        cast("TrainScreen", self.panes["train"]).load_settings_of(session)

    def show_error(self, error: BaseException) -> None:
        self.push_screen(ErrorDialog(TextclfError.wrap(error)))

    def show_run(self) -> None:
        """Bring the frame and the pane in view up to date. The others catch up when they are shown."""
        run, pane = self.runs.open, self.panes.get(self.tab)
        self._tab_bar.active, self._tab_bar.run = self.tab, run
        self._tab_bar.elsewhere = len(self.runs.elsewhere)
        self._tab_bar.redraw()
        if run and self.dataset is not None and self.tab in ("data", "audit"):
            self._warning_bar.show(*run_data.warning(run.session.manifest, self.dataset))
        else:
            self._warning_bar.show(Content(), Content())
        self._replay_bar.show(run.replay if run else None)
        if pane:
            pane.show_run(run)
        self._key_bar.redraw()

    @property
    def replaying(self) -> bool:
        return bool(self.runs.open and self.runs.open.replay)

    @property
    def is_reading(self) -> bool:
        """Whether data is on its way."""
        return bool(self._opener and (self._opener.loading or not self._has_begun_reading))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("show_tab", "export", "copy") and len(self.screen_stack) > 1:
            return False  # A key with priority would reach through the dialog.
        if action == "open_run_data":
            return self._other_source() is not None
        if action == "train":
            return not (self.runs.trainer.starting or self.replaying)
        if action == "export":
            return self._session_at_hand() is not None
        if action == "leave_field":
            return is_typing(self.focused)
        return True

    async def action_show_tab(self, tab: str) -> None:
        # Train names the data that t would use. Replay and attach start there, and must read none.
        if tab in ("data", "audit") or (tab == "train" and self._opener and not self.replaying):
            await self._follow_run()
        await self._prepare(tab)
        before, self.tab = self.tab, tab
        for name, pane in self.panes.items():
            pane.display = name == tab
        self.show_run()
        if tab != before:
            if before:
                self.panes[before].went_out_of_view()
            self.panes[tab].came_into_view()
        self.panes[tab].entered()
        if tab == "train":
            self._warm_up()

    async def action_train(self) -> None:
        if not self.check_action("train", ()):
            return
        await self._follow_run()
        if self.dataset is None:
            # Someone who came for a saved session has not asked for the sample that Data is about to show.
            is_coming = self.is_reading
            await self.action_show_tab("data")
            self._train_when_loaded = is_coming
            self.notify(
                "Waiting for the data to be read." if is_coming else "Open data with o, then press t.",
                timeout=3,
            )
            return
        dataset = self.dataset
        await self.action_show_tab("train")
        pane = cast("TrainScreen", self.panes["train"])
        self.clear_notifications()
        if (run := self.runs.open) and not run_data.trained_on(run.session.manifest, dataset.source):
            words = f"The new run uses {dataset.name} as Data has it, which {run.session.name} did not."
            self.notify(shown(words), severity="warning", markup=False)

        def start(choice: str | None = "start") -> None:
            if choice and not self.runs.trainer.starting:
                self.runs.start(dataset, pane.form.choices.name, started=pane.forget_name)

        if not self.runs.trainer.unfinished:
            start()
        elif not isinstance(self.screen, ChoiceDialog):
            model = self.settings.recipe or self.settings.model
            question = f"A run is under way. {model} on {dataset.name} can wait for its turn."
            self.push_screen(
                ChoiceDialog("Queue this run?", question, [Choice("queue", "Queue", "y")]), start
            )

    async def action_open_run_data(self) -> None:
        if source := self._other_source():
            await self._open_data(source, chosen=True)
            await self.action_show_tab("audit" if self.tab == "audit" else "data")

    def action_export(self) -> None:
        from textclf_tui.screens.export import ExportDialog

        try:
            if session := self._session_at_hand():
                self.push_screen(ExportDialog(session))
        except TextclfError as error:
            self.show_error(error)

    def action_copy(self) -> None:
        if text := shown(self.panes[self.tab].text_to_copy(), multiline=True)[:MOST_COPIED]:
            self.copy_to_clipboard(text)
            self.notify(f"Copied {len(text):,} characters.", timeout=2)

    def action_toggle_braille(self) -> None:
        self.braille = not self.braille
        self.call_later(self.show_run)

    def action_replay(self, method: str, *arguments: float) -> None:
        self.runs.steer_replay(method, *arguments)

    def action_end_replay(self) -> None:
        self.runs.end_replay()

    def action_leave_field(self) -> None:
        self.panes[self.tab].focus()

    def action_toggle_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def action_help(self) -> None:
        now, later = pane_keys(self.panes[self.tab])
        self.push_screen(HelpDialog(self.tab.title(), now, *app_keys(self, now, later)))

    def action_palette(self) -> None:
        open_palette(self, TABS)

    async def action_quit(self) -> None:
        quit_safely(self, self.runs.trainer)

    def get_key_display(self, binding: Binding) -> str:
        """In words, since not every font or reader knows the symbols."""
        key = binding.key
        if key[0] == "f" and key[1:].isdigit():
            return key.upper()
        return key if key in ("enter", "backspace") else super().get_key_display(binding)

    @property
    def _opener(self) -> Opener | None:
        return cast("DataScreen", self.panes["data"]).opener if "data" in self.panes else None

    def _other_source(self) -> Source | None:
        """The open run's data, if it can be opened and is not."""
        if not (run := self.runs.open):
            return None
        loading = self._opener.loading if self._opener else None
        source = loading if self.dataset is None else self.dataset.source
        return None if run_data.trained_on(run.session.manifest, source) else run.session.manifest.source

    async def _follow_run(self) -> None:
        """Until the user chooses data, the open run's is the open data. It is tried only once."""
        is_chosen = self._source is not None or (self._opener and self._opener.is_chosen)
        if not is_chosen and (source := self._other_source()) and source != self._followed:
            await self._open_data(source, chosen=False)

    async def _open_data(self, source: Source, *, chosen: bool) -> None:
        self._followed = source
        await self._prepare("data")
        if self._opener:
            self._opener.open(source, chosen=chosen)

    def _holds_keys(self) -> bool:
        if len(self.screen_stack) > 1 or not self.tab:
            return False
        return self.runs.is_opening or self.panes[self.tab].holds_keys()

    async def _prepare(self, tab: str) -> None:
        async with self._mounting:
            if tab not in self.panes and self._pane_holder.is_attached:
                kind = resolve_name(TABS[tab])
                pane = kind(self._source) if tab == "data" else kind()
                pane.display = False
                await self._pane_holder.mount(pane)
                self.panes[tab] = pane

    def _session_at_hand(self) -> Session | None:
        return self.panes[self.tab].session_at_hand() if self.tab else None

    def _focus_moved(self) -> None:
        self.call_after_refresh(self._keep_a_focus)

    def _keep_a_focus(self) -> None:
        """A pane's keys work only while it holds the focus, which is lost when a focused box is hidden."""
        if self.app_focus and self.screen_stack[0].focused is None and self.tab:
            self.panes[self.tab].entered()

    def _warm_up(self) -> None:
        if self.dataset is not None and self.tab in ("data", "train") and not self.replaying:
            self.runs.warm_up()
