"""Dialogs: an error, a question, a line of text, and a list to choose from."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input, Static

from textclf.data.source import ReadOptions
from textclf.errors import TextclfError
from textclf_tui.display import shown
from textclf_tui.widgets.table import Column, Table
from textclf_tui.widgets.text import plain, widest

ResultT = TypeVar("ResultT")


class Choice(NamedTuple):
    name: str  # What the dialog returns.
    label: str
    key: str


class Dialog(ModalScreen[ResultT | None]):
    """A titled box over the app. Escape closes it with None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel", "Close"),
        Binding("ctrl+q", "app.quit", show=False),
        Binding("left", "app.focus_previous", show=False),
        Binding("right", "app.focus_next", show=False),
    ]
    AUTO_FOCUS = "Input, Button"

    def __init__(self, heading: str) -> None:
        super().__init__()
        self.heading = heading

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def buttons(self) -> list[Widget]:
        return [button("esc", "Close", "screen.cancel")]

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = plain(self.heading)
            with VerticalScroll(classes="dialog-body", can_focus=self.AUTO_FOCUS == ".dialog-body"):
                yield from self.body()
            yield Horizontal(*self.buttons(), classes="dialog-buttons")

    def action_cancel(self) -> None:
        self.close(None)

    def close(self, result: ResultT | None) -> None:
        if self.is_active:  # A second key can arrive before the dialog has gone.
            self.dismiss(result)


def button(key: str, label: str, action: str, id: str | None = None) -> Button:
    """A one-row button that shows its key."""
    text = Content.assemble((key, "bold $accent"), " ", plain(label))
    return Button(text, action=action, compact=True, id=id)


def explained(error: TextclfError) -> Content:
    parts = (plain(error.cause, multiline=True), plain(_for_the_app(error.advice), "$muted", multiline=True))
    return Content("\n\n").join(part for part in parts if part) or plain(error.title)


def _for_the_app(advice: str) -> str:
    """The engine's advice names command-line options, each of which is a field of some form here."""

    def field(option: re.Match[str]) -> str:
        name = option[1].replace("-", "_")
        if name in ReadOptions.model_fields:
            return f"{name.replace('_', ' ').capitalize()} (r in Data)"
        return "the setting" if name == "set" else option[0]

    return re.sub(r"(?<!\S)--([a-z-]+)", field, advice)


class ErrorDialog(Dialog[None]):
    def __init__(self, error: TextclfError) -> None:
        super().__init__(error.title)
        self.error = error

    def body(self) -> ComposeResult:
        yield Static(explained(self.error))


class ChoiceDialog(Dialog[str]):
    """Returns the name of the choice. Cancel has the focus, so that a stray Enter does no harm."""

    AUTO_FOCUS = "#cancel"

    def __init__(self, heading: str, question: str, choices: Sequence[Choice]) -> None:
        super().__init__(heading)
        self._question, self._choices = question, choices
        for choice in choices:
            self._bindings.bind(choice.key, f"choose({choice.name!r})")

    def body(self) -> ComposeResult:
        yield Static(plain(self._question, multiline=True))

    def buttons(self) -> list[Widget]:
        chosen = [button(key, label, f"screen.choose({name!r})", name) for name, label, key in self._choices]
        return [*chosen, button("esc", "Cancel", "screen.cancel", "cancel")]

    def action_choose(self, name: str) -> None:
        self.close(name)


def confirm(node: DOMNode, heading: str, question: str, choice: Choice, then: Callable[[], object]) -> None:
    """Ask, and call `then` unless the answer is Cancel."""

    def answered(name: str | None) -> None:
        if name:
            then()

    node.app.push_screen(ChoiceDialog(heading, question, [choice]), answered)


class TextDialog(Dialog[str]):
    """Asks for a line. If `accept` raises, the dialog stays open and says why."""

    def __init__(
        self, heading: str, value: str = "", note: str = "", accept: Callable[[str], object] | None = None
    ) -> None:
        super().__init__(heading)
        self._value, self._note, self._accept = value, note, accept

    def body(self) -> ComposeResult:
        if self._note:
            yield Static(plain(self._note), classes="dialog-note")
        yield TextField(self._value)
        yield Static(classes="dialog-problem")

    def buttons(self) -> list[Widget]:
        return [button("enter", "OK", "screen.accept"), button("esc", "Cancel", "screen.cancel")]

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        text = self.query_one(Input).value
        try:
            if self._accept and self.is_active:
                self._accept(text)
        except (TextclfError, OSError) as error:
            self.query_one(".dialog-problem", Static).update(plain(f"✗ {TextclfError.wrap(error)}"))
        else:
            self.close(text)


class TextField(Input):
    """A one-row input that a paste cannot put control characters into."""

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(shown(value), placeholder, compact=True, id=id)
        self.cursor_blink = False

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(shown(text), start, end)


class OptionDialog(Dialog[str]):
    """One of several names, each with a line about it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "accept", show=False)]
    AUTO_FOCUS = "Table"

    def __init__(self, heading: str, options: Mapping[str, str], current: str, note: str = "") -> None:
        super().__init__(heading)
        self._options, self._current, self._note = list(options.items()), current, note

    def body(self) -> ComposeResult:
        names = [name for name, _ in self._options]
        table = Table([Column("", widest(names), "left"), Column("", 1, "left", most=200)])
        table.show(
            len(names), lambda row: [plain(names[row], "bold"), plain(self._options[row][1], "$muted")]
        )
        table.cursor = names.index(self._current)
        yield table
        yield Static(self._about(table.cursor), classes="dialog-about")

    def buttons(self) -> list[Widget]:
        return [button("enter", "Choose", "screen.accept"), button("esc", "Cancel", "screen.cancel")]

    def on_table_highlighted(self, event: Table.Highlighted) -> None:
        self.query_one(".dialog-about", Static).update(self._about(event.row))

    def on_table_selected(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        self.close(self._options[self.query_one(Table).cursor][0])

    def _about(self, row: int) -> Content:
        return plain(self._options[row][1] or self._note)
