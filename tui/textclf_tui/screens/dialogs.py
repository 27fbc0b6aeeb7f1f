"""Dialogs: an error, a choice, and a line of text."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input, Static

from textclf.errors import TextclfError
from textclf_tui.display import shown
from textclf_tui.widgets.text import plain

ResultT = TypeVar("ResultT")


class Choice(NamedTuple):
    name: str  # What the dialog returns.
    label: str
    key: str


class Dialog(ModalScreen[ResultT | None]):
    """A titled box over the app. Escape closes it with None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel", "Close"),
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
            with VerticalScroll(classes="dialog-body", can_focus=False):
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
    parts = (plain(error.cause, multiline=True), plain(error.advice, "$muted", multiline=True))
    return Content("\n\n").join(part for part in parts if part) or plain(error.title)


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


class TextDialog(Dialog[str]):
    def __init__(self, heading: str, value: str = "") -> None:
        super().__init__(heading)
        self._value = value

    def body(self) -> ComposeResult:
        yield Input(shown(self._value), compact=True)

    def buttons(self) -> list[Widget]:
        return [button("enter", "OK", "screen.accept"), button("esc", "Cancel", "screen.cancel")]

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        self.close(self.query_one(Input).value)
