"""The box that texts are typed or pasted into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from textclf_tui.display import shown
from textclf_tui.screens.predict.marks import Mark

MOST_CHARACTERS = 50_000  # A text field freezes on megabytes.
SHORT_CHARACTERS, SHORT_LINES = 70, 2  # Such a text is whole in the smallest prompt.


class PromptBox(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "keep", "Keep", tooltip="Keep the text and its answer in the history"),
        Binding("ctrl+l", "clear", "Clear", tooltip="Empty the prompt"),
    ]

    _marks: Sequence[Mark] = ()  # In characters from the start of what is shown.
    true_labels: Sequence[str] | None = None  # Of a row that was put here, until its text is replaced.

    @dataclass
    class Kept(Message):
        text: str

    def __init__(self) -> None:
        super().__init__(
            placeholder="Type a text. The model answers as you go.",
            highlight_cursor_line=False,
            classes="panel",
        )
        self.cursor_blink = False
        self._original = ""

    @property
    def question(self) -> str:
        """A text that was put here is asked as it was, not with the marks that stand for its controls."""
        return self._original if self.text == shown(self._original, multiline=True) else self.text

    def put(self, text: str, true_labels: Sequence[str] | None = None) -> None:
        if len(text) > MOST_CHARACTERS and not self.read_only:
            self.notify(f"The prompt takes the first {MOST_CHARACTERS:,} characters of this text.")
        self._original, self._marks = text[:MOST_CHARACTERS], ()
        self.true_labels = true_labels
        self.load_text(shown(self._original, multiline=True))
        self.scroll_home(animate=False, immediate=True)
        if len(self.text) <= SHORT_CHARACTERS and self.document.line_count <= SHORT_LINES:
            self.move_cursor(self.document.end)

    def mark(self, question: str, marks: Sequence[Mark]) -> None:
        """`marks` are in order, and count the characters of `question`. Those of an older one are ignored."""
        if question != self.question:
            return
        self._marks = marks if question == self.text else list(_as_shown(question, marks))
        self._line_cache.clear()
        self.refresh()

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        first = self._index_of((line_index, 0)) if self._marks else 0
        for start, end, style in self._marks:
            if first <= start < first + len(line):
                looks = self.visual_style + self.app.stylesheet.parse_style(style)
                line.stylize(looks.rich_style, start - first, end - first)
        return line

    def edit(self, edit: Edit) -> EditResult:
        edit.text = shown(edit.text, multiline=True)  # A paste can hold anything.
        # The other words keep their marks until new ones come, so that they do not flicker.
        first, last = self._index_of(edit.top), self._index_of(edit.bottom)
        if last - first == self._index_of(self.document.end):
            self.true_labels = None
        shift = len(edit.text) - (last - first)
        self._marks = [
            mark if mark.end <= first else Mark(mark.start + shift, mark.end + shift, mark.style)
            for mark in self._marks
            if mark.end <= first or mark.start >= last
        ]
        return super().edit(edit)

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":  # A priority binding would overtake the letters that arrived with it.
            event.stop().prevent_default()
            self.action_keep()

    def action_keep(self) -> None:
        if self.text.strip():
            self.post_message(self.Kept(self.question))
            self.select_all()  # The answer stays in view, and the next key starts a new text.

    def action_clear(self) -> None:
        self.clear()

    def _index_of(self, location: tuple[int, int]) -> int:
        row, column = location
        return sum(map(len, self.document.lines[:row])) + row + column


def _as_shown(text: str, marks: Sequence[Mark]) -> Iterator[Mark]:
    """A tab is shown as several characters, and a Windows line end as one."""
    done = place = 0
    for start, end, style in marks:
        first = place + len(shown(text[done:start], multiline=True))
        done, place = end, first + len(shown(text[start:end], multiline=True))
        yield Mark(first, place, style)
