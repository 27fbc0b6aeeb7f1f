"""The Sessions pane: what can be done with a saved run, and the way in to a comparison."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from textclf.comparing.runs import MOST_RUNS, nearest_on_same_data
from textclf.errors import SessionError
from textclf.sessions import Listing, Session
from textclf.sessions.events import ACTIVE_STATES
from textclf.settings import choose_settings
from textclf_tui.jobs import LatestJob
from textclf_tui.open_run import OpenRun
from textclf_tui.screens.dialogs import Choice, TextDialog, confirm
from textclf_tui.screens.pane import Pane
from textclf_tui.screens.sessions.preview import SessionPreview
from textclf_tui.screens.sessions.table import SessionTable
from textclf_tui.threads import run_in_thread

if TYPE_CHECKING:
    from textclf_tui.screens.compare.view import CompareView

REFRESH_SECONDS = 2


class SessionsScreen(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open", tooltip="Open the session in Train, Evaluate and Predict"),
        Binding("m,space", "mark", "Mark", tooltip="Mark the session for comparing, or take its mark off"),
        Binding(
            "v",
            "compare",
            "Compare",
            tooltip="Compare the marked sessions, or this one with the one before it on its data",
        ),
        Binding("u", "unmark", "Unmark", tooltip="Take every mark off", show=False),
        Binding("r", "replay", "Replay", tooltip="Play the run back as it happened"),
        Binding("c", "go_on", "Continue", tooltip="Resume the run, or train it for more epochs"),
        Binding("E", "app.export", "Export", tooltip="Export the model, a report or the settings"),
        Binding("a", "train_again", "Again", tooltip="Fill the Train form with this run's settings"),
        Binding("n", "rename", "Rename", tooltip="Rename the session"),
        Binding("d,delete", "delete", "Delete", tooltip="Delete the session, after asking"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._table = SessionTable(lambda session: self.workbench.runs.is_open(session))
        self._preview, self._listing = SessionPreview(), LatestJob(self, in_turn=True)
        self._is_refreshing = False
        self._folder_version: int | None = None
        self._wanted: Session | None = None  # Where the cursor goes once the list has been read.
        self._compare_view: CompareView | None = None  # Made when it is first wanted.

    @property
    def selected(self) -> Listing | None:
        return self._table.selected

    @property
    def comparison(self) -> CompareView | None:
        """While it has the place of the list."""
        return self._compare_view if self.has_class("-comparing") else None

    def compose(self) -> ComposeResult:
        yield from (self._table, self._preview)

    def on_mount(self) -> None:
        self.set_interval(REFRESH_SECONDS, self._reload_if_stale)

    def entered(self) -> None:
        if self.comparison:
            self.comparison.entered()
        else:
            self._table.focus()
            self.reload()

    def show_run(self, run: OpenRun | None) -> None:
        self._table.redraw()

    def holds_keys(self) -> bool:
        """Not for the readings that only keep the list fresh."""
        return self._listing.running and not self._is_refreshing

    def session_at_hand(self) -> Session | None:
        return self.selected.session if self.selected and not self.comparison else None

    def text_to_copy(self) -> str:
        return self.comparison.text_to_copy() if self.comparison else super().text_to_copy()

    def reload(self, *, refreshing: bool = False) -> None:
        self._is_refreshing = refreshing
        store, self._folder_version = self.workbench.store, self._version_now()
        self._listing.start(lambda _: store.listings(), self._show_listings, self.workbench.show_error)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if self.comparison or self.selected is None:
            return not any(isinstance(key, Binding) and key.action == action for key in self.BINDINGS)
        if action == "go_on":
            return (
                self.selected.status.state not in ACTIVE_STATES and not self.workbench.runs.trainer.starting
            )
        return action != "unmark" or bool(self._table.marked)

    def on_table_highlighted(self) -> None:
        if self.selected and not self.comparison:
            self._preview.show(self.selected.session)

    def on_table_selected(self) -> None:
        if not self.comparison:
            self.action_open()

    def on_compare_view_closed(self, event: CompareView.Closed) -> None:
        self.remove_class("-comparing")
        if self.display:
            self.entered()
        if event.error:
            self.workbench.show_error(event.error)

    def action_mark(self) -> None:
        if (listing := self.selected) and self._can_read(listing):
            self._table.mark(self._table.marked ^ {listing.session.path})
            self._table.action_move(1)

    def action_unmark(self) -> None:
        self._table.mark(set())

    def action_compare(self) -> None:
        if not (listing := self.selected):
            return
        chosen = [each for each in self._table.listings if each.session.path in self._table.marked]
        if len(chosen) < 2 and listing not in chosen:
            chosen.append(listing)
        if not all(map(self._can_read, chosen)):
            return
        if len(chosen) < 2 and (nearest := nearest_on_same_data(self._table.listings, listing)):
            chosen.append(nearest)
        if len(chosen) < 2:
            self.notify("No other run has this data. Train one with t, or mark any two with m.")
        elif len(chosen) > MOST_RUNS:
            self.notify(f"Up to {MOST_RUNS} runs can be compared at once.")
        else:
            sessions = [each.session for each in sorted(chosen, key=lambda each: each.created)]
            module = "textclf_tui.screens.compare.view"  # It brings NumPy and Arrow, if the data has not.
            run_in_thread(self, lambda: import_module(module), lambda _: self._compare(sessions))

    def action_open(self) -> None:
        if listing := self.selected:
            scored = listing.status.state in ("finished", "stopped") and listing.status.best_epoch
            self._open(listing, "evaluate" if scored else "train")

    def action_replay(self) -> None:
        if listing := self.selected:
            self._open(listing, "train", replay_speed=1)

    async def action_train_again(self) -> None:
        if listing := self.selected:
            await self.workbench.train_again(listing.session)

    def action_go_on(self) -> None:
        if not (listing := self.selected):
            return
        app = self.workbench

        def resume(epochs: str | None = None) -> None:
            total = None if epochs is None else choose_settings({"epochs": epochs}).epochs
            app.runs.resume(listing.session, total, lambda: app.call_later(app.action_show_tab, "train"))

        if listing.status.state == "finished":
            note = f"It finished after epoch {listing.status.epoch}. Go on until how many epochs in all?"
            app.push_screen(
                TextDialog("Train for longer", str(2 * listing.status.epochs), note, accept=resume)
            )
        else:
            resume()

    def action_rename(self) -> None:
        if not (listing := self.selected):
            return
        runs, session = self.workbench.runs, listing.session

        def rename(name: str) -> None:
            self._wanted = session.rename(name.strip())
            if session.path in self._table.marked:
                self._table.marked.add(self._wanted.path)
            if runs.is_open(session):
                runs.close()
                runs.open_session(self._wanted)
            self.reload()

        self.app.push_screen(TextDialog("Rename the session", session.name, accept=rename))

    def action_delete(self) -> None:
        if not (listing := self.selected):
            return
        session = listing.session

        def deleted(_: None) -> None:
            if self.workbench.runs.is_open(session):
                self.workbench.runs.close()
            self.reload()

        question = f"{session.name} and its model will be gone for good."
        delete = partial(run_in_thread, self, session.delete, deleted, daemon=False)
        confirm(self, "Delete the session?", question, Choice("delete", "Delete", "y"), delete)

    async def _compare(self, sessions: list[Session]) -> None:
        from textclf_tui.screens.compare.view import CompareView

        if not self._compare_view:
            self._compare_view = CompareView()
            await self.mount(self._compare_view)
        if self.display:
            self.add_class("-comparing")
            self._compare_view.open(sessions)

    def _can_read(self, listing: Listing) -> bool:
        if listing.problem:
            self.workbench.show_error(SessionError("Cannot open the session", listing.problem))
        return not listing.problem

    def _open(self, listing: Listing, tab: str, replay_speed: float | None = None) -> None:
        app = self.workbench
        if self._can_read(listing):
            app.runs.open_session(
                listing.session, replay_speed, lambda: app.call_later(app.action_show_tab, tab)
            )

    def _version_now(self) -> int | None:
        try:
            return self.workbench.store.root.stat().st_mtime_ns
        except OSError:
            return None

    def _reload_if_stale(self) -> None:
        changing = any(listing.status.state in ACTIVE_STATES for listing in self._table.listings)
        idle = self.display and not (self.comparison or self._listing.running)
        if idle and (changing or self._version_now() != self._folder_version):
            self.reload(refreshing=True)

    def _show_listings(self, listings: list[Listing]) -> None:
        self._table.show_listings(listings, self._wanted)
        self._wanted = None
        self.set_class(not listings, "-empty")
        self.on_table_highlighted()
