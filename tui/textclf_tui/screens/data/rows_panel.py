"""The table with its search field and filters: it keeps the query, and runs it off the drawing thread."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message

from textclf.browsing import Query, SortKey
from textclf.errors import SettingsError, TextclfError
from textclf_tui.jobs import LatestJob
from textclf_tui.screens.data.cells import Colour
from textclf_tui.screens.data.table import HEADINGS, RowTable
from textclf_tui.screens.dialogs import TextDialog
from textclf_tui.screens.menu import Entry, FindDialog
from textclf_tui.screens.search_field import Chips, SearchField, chip
from textclf_tui.widgets.text import hinted, key_hint, plain

if TYPE_CHECKING:
    from textclf.browsing import Browser, Selection

NO_MATCH = hinted("No row matches.", key_hint("esc", "Show every row", "app.simulate_key('escape')"))
SLOW_SECONDS = 0.25


class RowsPanel(Vertical):
    class Changed(Message):
        """The table shows other rows."""

    class Moved(Message):
        """Another row may be selected."""

    def __init__(self, colour: Colour) -> None:
        super().__init__(classes="panel")
        self._colour = colour
        self.table = RowTable(colour)
        self.field, self._chips = SearchField(self, self.table), Chips(self)
        self._about = self._trouble = Content()
        self.wanted = Query()
        self._browser: Browser | None = None
        self._selecting = LatestJob(self)

    def compose(self) -> ComposeResult:
        with Horizontal(id="filters"):
            yield self.field
            yield self._chips
        yield self.table

    @property
    def is_selecting(self) -> bool:
        return self._selecting.running

    def show(self, browser: Browser | None, empty: Content) -> None:
        """Another reading of the same source keeps the query and the selected row."""
        before, self._browser = self._browser, browser
        if browser is None:
            self._selecting.cancel()
            self.table.empty = empty
            self.table.show_rows(None, None)
            self._show_chips("")
        elif browser is not before:
            if before and before.dataset.source == browser.dataset.source:
                known = self.wanted.label in browser.dataset.labels
                self.refine(row=self.table.row, label=self.wanted.label if known else None)
            else:
                self.wanted = Query()
                self.table.show_rows(None, None)
                self.clear()

    def caption(self, title: Content, about: Content) -> None:
        self.border_title, self._about = title, about
        self._say(self._trouble)

    def refine(self, *, row: int | None = None, **changes: Any) -> None:
        """Change the query, and then select `row` or else the first."""
        self.wanted = query = replace(self.wanted, **changes)
        if not (browser := self._browser):
            return
        self._show_chips("" if query.label is None else self._colour(query.label, browser.dataset.labels))
        if query == Query():
            self._selecting.cancel()
            self._selected(browser, browser.select(query), row)
        else:
            self._selecting.start(
                lambda cancelled: browser.select(query, cancelled),
                lambda selection: self._selected(browser, selection, row),
                self._refused,
            )
            self.set_timer(SLOW_SECONDS, lambda: self._admit_slowness(query))

    def clear(self, row: int | None = None) -> None:
        """Show every row again, in the same order."""
        self.field.value = ""
        self.refine(row=row, search="", label=None, split=None, duplicates=False)

    def action_flip(self, flag: str) -> None:
        self.refine(row=self.table.row, **{flag: not getattr(self.wanted, flag)})

    def action_duplicates(self) -> None:
        self.action_flip("duplicates")

    def sort_by(self, key: SortKey) -> None:
        self.refine(sort=key, descending=key == self.wanted.sort and not self.wanted.descending)

    def action_pick_class(self) -> None:
        if browser := self._browser:
            labels = browser.dataset.labels
            self._pick("label", "class", browser.label_counts, lambda label: self._colour(label, labels))

    def action_pick_split(self) -> None:
        if self._browser:
            self._pick("split", "split", self._browser.split_counts, lambda _: "")

    def action_pick_order(self) -> None:
        keys = {str(key): key for key in HEADINGS}
        entries = [
            Entry(key, key.title(), "Choose it again to reverse" * (key == self.wanted.sort)) for key in keys
        ]
        dialog = FindDialog("Sort by", entries, current=self.wanted.sort)
        self.app.push_screen(dialog, lambda key: self.sort_by(keys[key]) if key else None)

    def action_jump(self) -> None:
        rows = len(self._browser.dataset) if self._browser else 0

        def go(typed: str) -> None:
            digits = typed.strip().replace(",", "")
            if not (digits.isdecimal() and len(digits) < 20 and 1 <= int(digits) <= rows):
                raise SettingsError("No such row", advice=f"Give a number from 1 to {rows:,}.")
            self.go_to(int(digits) - 1)

        self.app.push_screen(TextDialog("Go to row", note=f"From 1 to {rows:,}.", accept=go))

    def go_to(self, row: int) -> None:
        """Filters that hide the row are lifted."""
        place = self.table.selection.place_of(row) if self.table.selection else None
        if place is None:
            self.clear(row)
        else:
            self.table.go_to(place, lines_above=self.table.size.height // 2)

    def on_input_changed(self) -> None:
        if self.field.value != self.wanted.search:
            self.refine(search=self.field.value)

    def on_table_highlighted(self) -> None:
        self.post_message(self.Moved())

    def on_row_table_sort_asked(self, event: RowTable.SortAsked) -> None:
        self.sort_by(event.key)

    def _show_chips(self, label_colour: str) -> None:
        query = self.wanted
        self._chips.show(
            query,
            chip("c", query.label, "class", "pick_class", label_colour),
            chip("s", query.split, "split", "pick_split"),
            chip("d", "duplicates" if query.duplicates else None, "duplicates", "duplicates"),
        )

    def _pick(self, field: str, noun: str, counts: dict[str, int], colour: Callable[[str], str]) -> None:
        def picked(value: str | None) -> None:
            if value is not None:
                self.refine(row=self.table.row, **{field: value or None})

        digits = len(f"{max(counts.values(), default=0):,}")
        entries = [Entry(name, name, f"{count:>{digits},}", colour(name)) for name, count in counts.items()]
        everything = Entry("", f"Every {noun}")
        dialog = FindDialog(f"Show one {noun}", [everything, *entries], current=getattr(self.wanted, field))
        self.app.push_screen(dialog, picked)

    def _selected(self, browser: Browser, selection: Selection, row: int | None) -> None:
        self._say(Content())
        self.table.empty = NO_MATCH
        self.table.show_rows(browser, selection, row)
        self.post_message(self.Changed())

    def _refused(self, error: TextclfError) -> None:
        self._say(plain(f"✗ {error}", "$error"))

    def _admit_slowness(self, query: Query) -> None:
        if self._selecting.running and query is self.wanted:
            self._say(plain("Searching…" if query.search else "Arranging the rows…", "$muted"))

    def _say(self, trouble: Content) -> None:
        self._trouble = trouble
        self.border_subtitle = trouble or self._about
