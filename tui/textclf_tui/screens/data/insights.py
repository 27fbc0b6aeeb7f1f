"""The panels about the whole set: all of them where there is room, else one at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from textclf_tui.screens.data.cells import Colour
from textclf_tui.screens.data.histogram import LengthsPanel
from textclf_tui.screens.data.panels import (
    ClassesPanel,
    DuplicatesPanel,
    ReadingPanel,
    WordsPanel,
)
from textclf_tui.screens.data.statistics import Statistics
from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.text import clickable, key_hint

if TYPE_CHECKING:
    from textclf.browsing import Browser


class Insights(Vertical):
    def __init__(self, colour: Colour) -> None:
        super().__init__()
        self._colour = colour
        self.reading, self.classes_panel, self.lengths = ReadingPanel(), ClassesPanel(), LengthsPanel()
        self.words, self.duplicates = WordsPanel(colour), DuplicatesPanel()
        self.panels: dict[str, LineView] = {
            "classes": self.classes_panel,
            "lengths": self.lengths,
            "words": self.words,
            "duplicates": self.duplicates,
            "reading": self.reading,
        }
        self.current = "classes"
        self._together = False
        self._marked: object = None

    def compose(self) -> ComposeResult:
        for panel in self.panels.values():
            yield panel.add_class("panel")

    def describe(self, browser: Browser, statistics: Statistics | None) -> None:
        self.reading.browser = browser
        self.lengths.statistics = self.words.statistics = self.duplicates.statistics = statistics
        self.words.describe(browser.dataset.labels)
        self.renew()

    def mark_class(self, browser: Browser, label: str | None) -> None:
        if (browser, label) == self._marked:
            return
        self._marked = browser, label
        self.classes_panel.describe(browser, label, self._colour)
        if label in browser.label_counts:
            self.words.reveal(label)

    def renew(self) -> None:
        self.reading.renew()
        self.duplicates.renew()
        self.lengths.redraw()
        self.words.redraw()

    def lay_out(self, *, together: bool) -> None:
        self._together = together
        had_focus = self.has_focus_within
        for name, panel in self.panels.items():
            panel.display = together or name == self.current
            panel.border_subtitle = None if together else self._pager()
        if together:
            self.reading.border_subtitle = key_hint("r", "change")
        elif had_focus:
            self.panels[self.current].focus()

    def turn_to_next(self) -> None:
        if not self._together or self.has_focus_within:
            self.current = self._next
        self.lay_out(together=self._together)
        if self._together:
            self.panels[self.current].focus()

    @property
    def _next(self) -> str:
        names = list(self.panels)
        return names[(names.index(self.current) + 1) % len(names)]

    def _pager(self) -> Content:
        dots = "".join("●" if name == self.current else "○" for name in self.panels)
        return clickable(Content.assemble(dots, " ", key_hint("v", self._next)), "app.simulate_key('v')")
