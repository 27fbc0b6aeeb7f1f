"""Dialogs: an error, a question, a line of text, and a list to choose from."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple, TypeVar

from textual import events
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
    advice = naming_fields(error.advice, "Press r in Data for that field.")
    parts = (plain(error.cause, multiline=True), plain(advice, "$muted", multiline=True))
    return Content("\n\n").join(part for part in parts if part) or plain(error.title)


def field_title(option: str) -> str:
    return option.replace("_", " ").capitalize()


def naming_fields(message: str, where: str) -> str:
    """The engine names command-line options. Here they are fields, and `where` says how to reach them."""
    named: set[str] = set()

    def field(option: re.Match[str]) -> str:
        name = option[2].replace("-", "_")
        if name not in ReadOptions.model_fields:
            return "the setting" if name == "set" else option[0]
        named.add(name)
        return f"“{field_title(name)}”" + " no" * bool(option[1])

    message = re.sub(r"(?<!\S)--(no-)?([a-z-]+)", field, message)
    return f"{message} {where}" if named else message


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
    """One of several names, each with a line about it. Typing a name goes to it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "accept", show=False)]
    AUTO_FOCUS = "Table"

    def __init__(self, heading: str, options: Mapping[str, str], current: str, note: str = "") -> None:
        super().__init__(heading)
        self._options, self._current, self._note = list(options.items()), current, note
        self._typed, self._is_found = "", True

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

    def on_mount(self) -> None:
        self._find("")

    def on_key(self, event: events.Key) -> None:
        if event.key == "backspace":
            self._find(self._typed[:-1])
        elif event.is_printable and event.character:
            event.stop()
            self._find(self._typed + event.character.casefold())

    def on_table_highlighted(self, event: Table.Highlighted) -> None:
        self._find("")
        self.query_one(".dialog-about", Static).update(self._about(event.row))

    def on_table_selected(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        if self._is_found:
            self.close(self._options[self.query_one(Table).cursor][0])

    def _find(self, typed: str) -> None:
        names = [name.casefold() for name, _ in self._options]
        found = [name for name in names if typed in name]
        self._typed, self._is_found = typed, bool(found)
        if typed and found:
            row = names.index(min(found, key=lambda name: (name != typed, not name.startswith(typed))))
            self.query_one(Table).move_to(row)
            self.query_one(".dialog-about", Static).update(self._about(row))
        said = plain(typed, "bold") if found else plain(f"✗ No name has “{typed}”", "$error")
        self.query_one(".dialog").border_subtitle = said or plain("Type a name to go to it", "$muted")

    def _about(self, row: int) -> Content:
        return plain(self._options[row][1] or self._note)
