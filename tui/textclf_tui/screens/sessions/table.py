"""The list of saved runs."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from textclf.sessions import Listing, Session
from textclf_tui.display import MISSING, duration, percent
from textclf_tui.screens.run_pane import TRAIN_HINT
from textclf_tui.widgets.run_text import state_badge
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import hinted, meter, plain, set_titles, widest

NO_SESSIONS = hinted("Every run is saved here as it goes. There is none yet.", TRAIN_HINT)


class SessionTable(Table):
    def __init__(self, is_open: Callable[[Session], bool]) -> None:
        super().__init__(id="sessions", classes="panel")
        self._is_open = is_open
        self.listings: list[Listing] = []
        self.marked: set[Path] = set()

    @property
    def selected(self) -> Listing | None:
        return self.listings[self.cursor] if self.listings else None

    def show_listings(self, listings: list[Listing], wanted: Session | None) -> None:
        """The cursor goes to `wanted`, or else stays with its session."""
        wanted = wanted or (self.selected.session if self.selected else None)
        self.listings, self.columns, self.empty = listings, _columns(listings), NO_SESSIONS
        self.show(len(listings), lambda row: self._listing_cells(listings[row]))
        paths = [listing.session.path for listing in listings]
        if wanted and wanted.path in paths and (row := paths.index(wanted.path)) != self.cursor:
            self.move_to(row)
        self.mark(self.marked & set(paths))

    def mark(self, marked: set[Path]) -> None:
        self.marked = marked
        count = plain(f" · {len(self.listings):,}" if self.listings else "", "not bold $muted")
        marks = plain(f"◆ {len(marked)} marked · " if marked else "", "$accent")
        legend = plain("▸ open · v scored on validation" if self.listings else "")
        set_titles(self, plain("Sessions") + count, marks + legend)
        self.redraw()
        self.refresh_bindings()

    def _listing_cells(self, listing: Listing) -> list[Cell]:
        status, is_open = listing.status, self._is_open(listing.session)
        split = plain("v" if status.split == "validation" else " ", "$muted")
        mark = plain("◆" if listing.session.path in self.marked else " ", "$accent")
        name = plain(f"{'▸' if is_open else ' '} {listing.session.name}", "bold $primary" * is_open)
        return [
            mark + name,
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


def _columns(listings: list[Listing]) -> list[Column]:
    name = max(widest(listing.session.name for listing in listings) + 3, 8)
    data = max(widest(listing.data_name for listing in listings), 4)
    return [
        Column("   name", min(name, 27), "left", most=min(name + 4, 60)),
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
