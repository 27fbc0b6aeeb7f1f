"""The panels that describe the whole data set."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual import events
from textual.content import Content
from textual.geometry import Region, Size, clamp
from textual.message import Message

from textclf.errors import TextclfError
from textclf.phrases import clip, counted
from textclf_tui.display import percent
from textclf_tui.screens.data.cells import Colour, excerpt, steady
from textclf_tui.screens.data.statistics import Statistics, waiting
from textclf_tui.screens.dialogs import naming_fields
from textclf_tui.widgets.bars import Bar, Bars
from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.prose import Prose, wrapped
from textclf_tui.widgets.text import fitted, key_hint, plain, widest

if TYPE_CHECKING:
    from textclf.browsing import Browser

NO_LABELS = "No row has a label. Press r to choose the label column."


class ClassesPanel(Bars):
    BORDER_TITLE = "Classes"

    class Clicked(Message):
        def __init__(self, label: str) -> None:
            super().__init__()
            self.label = label

    def describe(self, browser: Browser, chosen: str | None, colour: Colour) -> None:
        dataset, counts = browser.dataset, browser.label_counts
        most, rows = max([1, *counts.values()]), max(int(dataset.labelled.sum()), 1)
        self.show(
            [
                Bar(
                    label,
                    count / most,
                    f"{count:,} {percent(count / rows):>5}",
                    colour(label, dataset.labels),
                    label == chosen,
                )
                for label, count in sorted(counts.items(), key=lambda item: -item[1])
            ]
        )
        for place, bar in enumerate(self.bars):
            if bar.marked:
                self.scroll_to_region(Region(0, place, 1, 1), animate=False)
        self.border_title = f"Classes in the first {len(dataset):,} rows" if dataset.partial else "Classes"

    def allow_focus(self) -> bool:
        return True

    def draw(self, width: int, height: int) -> list[Content]:
        return super().draw(width, height) or wrapped(plain(NO_LABELS, "$muted"), width)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (place := self.scroll_offset.y + offset.y) < len(self.bars):
            self.post_message(self.Clicked(self.bars[place].label))


class WordsPanel(LineView, can_focus=True):
    BORDER_TITLE = "Telling words"

    def __init__(self, colour: Colour) -> None:
        super().__init__()
        self._colour = colour
        self.statistics: Statistics | None = None
        self._labels: Sequence[str] = ()
        self._label_width = 0

    def describe(self, labels: Sequence[str]) -> None:
        self._labels = labels
        self._label_width = widest(labels)

    def reveal(self, label: str) -> None:
        self.scroll_to(y=self._labels.index(label) * self._lines_a_class, animate=False)

    def on_resize(self) -> None:
        self.redraw()

    def extent(self) -> Size:
        return Size(0, len(self._labels) * self._lines_a_class)

    def draw(self, width: int, height: int) -> list[Content]:
        if not self._labels:
            return wrapped(plain(NO_LABELS, "$muted"), width)
        found = self.statistics.telling_words.get() if self.statistics else None
        if found is None or isinstance(found, TextclfError):
            return wrapped(waiting(found, "Comparing the classes…"), width)
        first, skipped = divmod(self.scroll_offset.y, self._lines_a_class)
        lines = []
        for label in self._labels[first : first + height // self._lines_a_class + 2]:
            lines += self._class_lines(label, found.by_label[label], width)
        self.border_title = (
            f"Telling words in {found.rows:,} sampled rows"
            if found.rows < found.population
            else self.BORDER_TITLE
        )
        return lines[skipped:]

    @property
    def _stacked(self) -> bool:
        """Whether the labels are too long to stand beside their words."""
        return self._label_width > self.size.width * 2 // 5

    @property
    def _lines_a_class(self) -> int:
        return clamp(self.size.height // max(len(self._labels), 1), 1 + self._stacked, 4)

    def _class_lines(self, label: str, words: list[str], width: int) -> list[Content]:
        name = plain(label, self._colour(label, self._labels))
        indent = 2 if self._stacked else self._label_width + 2
        said = Content(steady(" ".join(words))) if words else plain("no word stands out", "$muted")
        rows = [line.pad_left(indent) for line in wrapped(said, width - indent)]
        lines = [name, *rows] if self._stacked else [fitted(name, indent) + rows[0][indent:], *rows[1:]]
        return (lines + [Content()] * 3)[: self._lines_a_class]


class DuplicatesPanel(Prose):
    BORDER_TITLE = "Duplicates"

    statistics: Statistics | None = None

    def on_resize(self) -> None:
        self.renew()

    def prose(self) -> Content:
        found = self.statistics.duplicates.get() if self.statistics else None
        if found is None or isinstance(found, TextclfError) or not self.statistics:
            return waiting(found if isinstance(found, TextclfError) else None, "Looking for copies…")
        if not found.texts:
            return Content.assemble(("✓ ", "$success"), "No text occurs twice.")
        browser, width = self.statistics.browser, self.size.width - 1
        share = percent(found.extra_rows / len(browser.dataset))
        lines = [
            plain(f"{counted(found.extra_rows, 'extra row')} ({share}), of {counted(found.texts, 'text')}")
        ]
        if found.conflicting:
            lines.append(plain(f"≠ {found.conflicting:,} with conflicting labels", "$warning"))
        lines.append(key_hint("d", "lists them in the table"))
        digits = len(f"{found.most_repeated[0].copies:,}")
        for repeat in found.most_repeated:
            mark = ("≠ " if repeat.conflicting else "  ", "$warning")
            line = Content.assemble(
                (f"{repeat.copies:>{digits},}×", "$muted"), mark, excerpt(browser, repeat.row, width)
            )
            lines.append(line.truncate(width, ellipsis=True))
        return Content("\n").join(lines)


class ReadingPanel(Prose):
    BORDER_TITLE = "Reading"

    browser: Browser | None = None

    def on_resize(self) -> None:
        self.renew()

    def prose(self) -> Content:
        """What matters most comes first: the roles of the columns, then the notices."""
        if not self.browser:
            return Content()
        width, facts = self.size.width - 1, self.browser.dataset.reading.describe()
        roles = [fact for fact in facts if fact[0] in ("Text", "Label", "Task")]
        rest = sorted((fact for fact in facts if fact not in roles), key=lambda fact: fact[0] == "Columns")
        splits = [(name.title(), f"{rows:,}") for name, rows in self.browser.split_counts.items()]
        notices = notice_lines(notices_of(self.browser), width, "Press r for that field.")
        return Content("\n").join(
            [*_fact_lines(roles, width), *notices, *_fact_lines(splits, width), *_fact_lines(rest, width)]
        )


def _fact_lines(facts: Sequence[tuple[str, str]], width: int) -> list[Content]:
    lines: list[Content] = []
    for caption, value in facts:
        fact = Content.assemble((f"{caption} ", "$muted"), steady(clip(value, 1000)))
        if lines and lines[-1].cell_length + 2 + fact.cell_length <= width:
            lines[-1] += fact.pad_left(2)
        else:
            lines.append(fact)
    return lines


def notice_lines(notices: Sequence[str], width: int, where: str) -> list[Content]:
    return [
        Content.assemble(("  " if place else "! ", "bold $warning"), line)
        for notice in notices
        for place, line in enumerate(wrapped(Content(steady(naming_fields(notice, where))), width - 2))
    ]


def notices_of(browser: Browser) -> tuple[str, ...]:
    return (*browser.dataset.notices, *(browser.splits.notices if browser.splits else ()))
