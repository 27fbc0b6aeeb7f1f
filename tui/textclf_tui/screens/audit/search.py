"""Finding rows by their text, class and split, for the Search list."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget

from textclf.browsing import Query
from textclf.errors import TextclfError
from textclf_tui.jobs import LatestJob
from textclf_tui.screens.menu import Entry, FindDialog
from textclf_tui.screens.search_field import Chips, SearchField, chip
from textclf_tui.widgets.text import plain

if TYPE_CHECKING:
    from textclf.browsing import Pattern, Selection
    from textclf.data.arrays import Indices, Strings
    from textclf.reviewing import Review

SPLITS = ("unlabelled", "train", "validation", "test")


@dataclass(frozen=True)
class Brought:
    """Rows that another pane had listed. They stand in for a search until one is typed."""

    title: Content
    texts: Strings
    selected: str


class SearchBar(Horizontal):
    def __init__(self, rows: Widget, found: Callable[[int], object]) -> None:
        """`found` is given the place for the cursor."""
        super().__init__()
        self.field, self._chips = SearchField(self, rows), Chips(self)
        self._found, self._job = found, LatestJob(self)
        self._review: Review | None = None
        self.wanted = Query()
        self.brought: Brought | None = None
        self._were_found = False
        self.pattern: Pattern | None = None
        self.trouble = Content()

    def compose(self) -> ComposeResult:
        yield from (self.field, self._chips)

    @property
    def running(self) -> bool:
        return self._job.running

    def use(self, review: Review | None) -> None:
        """Brought rows wait for data that has them, which may be still unread, or not yet opened."""
        self._review = review
        self.clear(None if self._were_found else self.brought)

    def clear(self, brought: Brought | None = None) -> None:
        self.field.value, self.brought, self._were_found = "", brought, False
        self._refine(search="", label=None, split=None)

    def action_flip(self, flag: str) -> None:
        self._refine(**{flag: not getattr(self.wanted, flag)})

    def action_filter(self) -> None:
        def picked(value: str | None) -> None:
            if value is not None:
                field, _, name = value.partition(" ")
                self._refine(**({field: name} if name else {"label": None, "split": None}))

        entries = [Entry("", "Every row"), *(Entry(f"split {name}", name, "split") for name in SPLITS)]
        labels = self._review.labelling.labels if self._review else []
        entries += [Entry(f"label {name}", name, "class") for name in labels]
        self.app.push_screen(FindDialog("Search only", entries), picked)

    def on_input_changed(self) -> None:
        if self.field.value != self.wanted.search:
            self.brought = None
            self._refine(search=self.field.value)

    def _refine(self, **changes: Any) -> None:
        self.wanted = query = replace(self.wanted, **changes)
        only = ", ".join(name for name in (query.split, query.label) if name)
        self._chips.show(query, chip("f", only or None, "filter", "filter"))
        self._job.cancel()
        self.trouble = Content()
        if (review := self._review) and (brought := self.brought):
            self._job.start(
                lambda _: (review.rows_with(brought.texts), review.rows_with([brought.selected])),
                self._arrived,
                self._refused,
            )
        elif review and query.narrows:
            text_only = replace(query, label=None, split=None)  # The browser knows nothing of the edits.
            self._job.start(
                lambda stop: review.browser.select(text_only, stop), self._selected, self._refused
            )
        elif review:
            self._selected(None)

    def _selected(self, selection: Selection | None) -> None:
        self.pattern = selection.pattern if selection else None
        if self._review and selection is not None:
            self._review.list_search(selection.rows, label=self.wanted.label, split=self.wanted.split)
        elif self._review:
            self._review.lists.pop("search", None)
        self._found(0)

    def _arrived(self, found: tuple[Indices, Indices]) -> None:
        rows, selected = found
        self.pattern, self._were_found = None, len(selected) > 0
        if self._review:
            query = self.wanted
            listed = self._review.list_search(rows, label=query.label, split=query.split, dropped_too=True)
            place = listed.place_of(selected[0]) if len(selected) else None
            # Without its row, the cursor goes to the end, where a key that was typed ahead edits nothing.
            self._found(place if place is not None else 0 if query.narrows else len(listed))

    def _refused(self, error: TextclfError) -> None:
        """The last search's rows go too, or an edit of them all would reach rows that nobody asked for."""
        self.trouble = plain(f"✗ {error}", "$error")
        self._selected(None)
