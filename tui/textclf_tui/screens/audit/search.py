"""Finding rows by their text, class and split, for the Search list."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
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
    from textclf.reviewing import Review

SPLITS = ("unlabelled", "train", "validation", "test")


class SearchBar(Horizontal):
    def __init__(self, rows: Widget, found: Callable[[], object]) -> None:
        super().__init__()
        self.field, self._chips = SearchField(self, rows), Chips(self)
        self._found, self._job = found, LatestJob(self)
        self._review: Review | None = None
        self.wanted = Query()
        self.pattern: Pattern | None = None
        self.trouble = Content()

    def compose(self) -> ComposeResult:
        yield from (self.field, self._chips)

    @property
    def running(self) -> bool:
        return self._job.running

    def use(self, review: Review | None) -> None:
        self._review = review
        self.clear()

    def clear(self) -> None:
        self.field.value = ""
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
            self._refine(search=self.field.value)

    def _refine(self, **changes: Any) -> None:
        self.wanted = query = replace(self.wanted, **changes)
        only = ", ".join(name for name in (query.split, query.label) if name)
        self._chips.show(query, chip("f", only or None, "filter", "filter"))
        self._job.cancel()
        self.trouble = Content()
        if (review := self._review) and query.narrows:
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
        self._found()

    def _refused(self, error: TextclfError) -> None:
        """The last search's rows go too, or an edit of them all would reach rows that nobody asked for."""
        self.trouble = plain(f"✗ {error}", "$error")
        self._selected(None)
