"""The Sessions pane: every saved run, a closer look at the one under the cursor, and marks to compare."""

from __future__ import annotations

from datetime import datetime
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from textclf.comparing.runs import MOST_RUNS, nearest_on_same_data
from textclf.errors import SessionError, TextclfError
from textclf.sessions import Listing, RunView, Session, Timeline
from textclf.sessions.events import ACTIVE_STATES
from textclf.settings import as_typed, choose_settings
from textclf_tui.display import MISSING, duration, percent
from textclf_tui.open_run import OpenRun
from textclf_tui.screens.dialogs import Choice, TextDialog, confirm
from textclf_tui.screens.pane import Pane
from textclf_tui.screens.run_pane import TRAIN_HINT
from textclf_tui.threads import run_in_thread
from textclf_tui.widgets.curves import AccuracyChart, LossChart
from textclf_tui.widgets.run_text import state_badge
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import fitted, hinted, meter, plain, set_titles, widest

if TYPE_CHECKING:
    from textclf_tui.screens.compare.view import CompareView

REFRESH_SECONDS = 2
NO_SESSIONS = hinted("Every run is saved here as it goes. There is none yet.", TRAIN_HINT)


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
        self.listings: list[Listing] = []
        self._table = Table(id="sessions", classes="panel")
        self._details = Static()
        self._charts = (LossChart(), AccuracyChart())
        self._listing_now = self._previewing_now = False
        self._list_again = False
        self._folder_version: int | None = None
        self._wanted: Session | None = None  # Where the cursor goes once the list has been read.
        self._marked: set[Path] = set()
        self._compare_view: CompareView | None = None  # Made when it is first wanted.

    @property
    def selected(self) -> Listing | None:
        return self.listings[self._table.cursor] if self.listings else None

    @property
    def comparison(self) -> CompareView | None:
        """While it has the place of the list."""
        return self._compare_view if self.has_class("-comparing") else None

    def compose(self) -> ComposeResult:
        yield self._table
        with Horizontal(id="preview"):
            yield VerticalScroll(self._details, id="details", classes="panel")
            yield from self._charts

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

    def session_at_hand(self) -> Session | None:
        return self.selected.session if self.selected and not self.comparison else None

    def text_to_copy(self) -> str:
        return self.comparison.text_to_copy() if self.comparison else super().text_to_copy()

    def reload(self) -> None:
        def failed(error: TextclfError) -> None:
            self._listing_now = False
            self.workbench.show_error(error)

        self._list_again = self._listing_now
        if not self._listing_now:
            self._listing_now, self._folder_version = True, self._version_now()
            run_in_thread(self, self.workbench.store.listings, self._show_listings, failed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if self.comparison or self.selected is None:
            return not any(isinstance(key, Binding) and key.action == action for key in self.BINDINGS)
        if action == "go_on":
            return (
                self.selected.status.state not in ACTIVE_STATES and not self.workbench.runs.trainer.starting
            )
        return action != "unmark" or bool(self._marked)

    def on_table_highlighted(self) -> None:
        if not self.comparison:
            self._preview()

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
            self._marked ^= {listing.session.path}
            self._show_marks()
            self._table.action_move(1)

    def action_unmark(self) -> None:
        self._marked.clear()
        self._show_marks()

    def action_compare(self) -> None:
        if not (listing := self.selected):
            return
        chosen = [each for each in self.listings if each.session.path in self._marked]
        if len(chosen) < 2 and listing not in chosen:
            chosen.append(listing)
        if not all(map(self._can_read, chosen)):
            return
        if len(chosen) < 2 and (nearest := nearest_on_same_data(self.listings, listing)):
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
            self._marked = {self._wanted.path if path == session.path else path for path in self._marked}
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
        changing = any(listing.status.state in ACTIVE_STATES for listing in self.listings)
        if self.display and not self.comparison and (changing or self._version_now() != self._folder_version):
            self.reload()

    def _show_listings(self, listings: list[Listing]) -> None:
        self._listing_now = False
        if self._list_again:
            self.reload()
            return
        wanted = self._wanted or (self.selected.session if self.selected else None)
        self._wanted, self.listings = None, listings
        self._marked &= {listing.session.path for listing in listings}
        self._table.columns, self._table.empty = _columns(listings), NO_SESSIONS
        self._table.show(len(listings), lambda row: self._cells(listings[row]))
        for row, listing in enumerate(listings):
            if wanted and listing.session.path == wanted.path and row != self._table.cursor:
                self._table.move_to(row)
        self.set_class(not listings, "-empty")
        self._show_marks()
        self._preview()

    def _show_marks(self) -> None:
        count = plain(f" · {len(self.listings):,}" if self.listings else "", "not bold $muted")
        marks = plain(f"◆ {len(self._marked)} marked · " if self._marked else "", "$accent")
        legend = plain("▸ open · v scored on validation" if self.listings else "")
        set_titles(self._table, plain("Sessions") + count, marks + legend)
        self._table.redraw()
        self.refresh_bindings()

    def _cells(self, listing: Listing) -> list[Cell]:
        status, is_open = listing.status, self.workbench.runs.is_open(listing.session)
        split = plain("v" if status.split == "validation" else " ", "$muted")
        name = plain(f"▸ {listing.session.name}", "bold $primary") if is_open else plain(listing.session.name)
        return [
            plain("◆ ", "$accent") + name if listing.session.path in self._marked else name,
            state_badge(status.state, "damaged" if listing.problem else ""),
            listing.data_name,
            listing.model,
            f"{status.epoch}/{status.epochs}" if status.epochs else MISSING,
            plain(percent(status.accuracy), "bold") + split,
            lambda width: meter(status.accuracy or 0, width, "$secondary"),
            plain(percent(status.macro_f1)) + split,
            duration(status.seconds),
            plain(_when(listing.created), "$muted"),
        ]

    def _preview(self) -> None:
        listing = self.selected
        if not listing or self._previewing_now:
            return

        def read() -> tuple[RunView, Content]:
            try:
                view = Timeline(listing.session).view()
                return view, _details(listing.session, view)
            except (TextclfError, OSError) as error:
                return RunView(), plain(str(TextclfError.wrap(error)), "$error")

        def done(preview: tuple[RunView, Content]) -> None:
            self._previewing_now = False
            if self.selected is not listing:
                self._preview()
                return
            set_titles(
                self.query_one("#details"), plain(listing.session.name), plain(str(listing.session.path))
            )
            self._details.update(preview[1])
            for chart in self._charts:
                chart.show_run(preview[0])

        self._previewing_now = True
        run_in_thread(self, read, done)


def _columns(listings: list[Listing]) -> list[Column]:
    name = max(widest(listing.session.name for listing in listings) + 2, 8)
    data = max(widest(listing.data_name for listing in listings), 4)
    return [
        Column("name", min(name, 26), "left", most=min(name + 4, 60)),
        Column(
            "state", max(len(listing.status.state) for listing in listings) + 2 if listings else 5, "left"
        ),
        Column("data", min(data, 14), "left", most=min(data + 4, 32), optional=5),
        Column("model", max(widest(listing.model for listing in listings), 5), "left", most=18, optional=4),
        Column("epochs", 6, optional=2),
        Column("accuracy", 8),
        Column("", 10, "left", most=90, optional=6),
        Column("macro-F1", 8),
        Column("time", 7, optional=3),
        Column("started", 12, optional=1),
    ]


def _when(created: float) -> str:
    if not created:
        return MISSING
    moment = datetime.fromtimestamp(created)
    return moment.strftime("%d %b %H:%M" if moment.year == datetime.now().year else "%d %b %Y")


def _details(session: Session, view: RunView) -> Content:
    manifest = session.manifest
    chosen = {name: value for name, value in manifest.settings.items() if name not in ("model", "recipe")}
    facts = {"model": manifest.model, "data": manifest.data_name}
    if data := view.data:
        facts["data"] += f" · {data.task}, {len(data.labels):,} labels"
        facts["rows"] = ", ".join(f"{count:,} {split}" for split, count in data.rows.items())
    if view.started:
        facts["device"] = view.started.device
    if view.best:
        facts["best"] = f"epoch {view.best.epoch}"
    facts["settings"] = (
        " ".join(f"{name}={as_typed(value)}" for name, value in chosen.items()) or "the defaults"
    )
    lines = [fitted(plain(name, "$muted"), 10) + plain(value) for name, value in facts.items()]
    return Content("\n").join([plain(f"✗ {view.error}", "$error")] * bool(view.error) + lines)
