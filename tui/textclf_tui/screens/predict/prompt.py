"""The box that texts are typed or pasted into."""

from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from textclf_tui.display import shown


class PromptBox(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "keep", "Keep", tooltip="Keep the text and its answer in the history"),
        Binding("ctrl+l", "clear", "Clear", tooltip="Empty the prompt"),
    ]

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

    def put(self, text: str) -> None:
        self._original = text
        self.load_text(shown(text, multiline=True))
        self.move_cursor(self.document.end)

    def edit(self, edit: Edit) -> EditResult:
        edit.text = shown(edit.text, multiline=True)  # A paste can hold anything.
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
