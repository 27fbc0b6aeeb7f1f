"""A list that follows a text field, and a dialog that picks one of many names with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input, Static

from textclf_tui.screens.dialogs import Dialog, TextField, button
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import plain, widest

ResultT = TypeVar("ResultT")
MEASURED = 2000  # Entries that decide the widths of the columns.


@dataclass(frozen=True)
class Entry:
    value: str
    name: str
    note: str = ""
    colour: str = ""


class Menu(Table, can_focus=False):
    entries: Sequence[Entry] = ()
    indent = 0  # Room before each name.

    @property
    def selected(self) -> Entry | None:
        return self.entries[self.cursor] if self.entries else None

    def on_mount(self) -> None:
        self.has_focus = True  # The keys steer it, so it is drawn as if it had.

    def offer(self, entries: Sequence[Entry], cursor: int = 0) -> None:
        self.entries = entries
        names, notes = widest(e.name for e in entries[:MEASURED]), widest(e.note for e in entries[:MEASURED])
        names += self.indent
        self.columns = [Column("", min(names, 16), "left", names), Column("", min(notes, 8), "left", notes)]
        self.show(len(entries), self._entry_cells)
        self.move_to(cursor)

    def _entry_cells(self, place: int) -> list[Cell]:
        entry = self.entries[place]
        return [plain(entry.name, entry.colour), plain(entry.note, "$muted")]


class MenuDialog(Dialog[ResultT]):
    """The focus stays in the text field, and the arrow keys steer the menu below it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "steer('move(-1)')", show=False, priority=True),
        Binding("down", "steer('move(1)')", show=False, priority=True),
        Binding("pageup", "steer('page(-1)')", show=False, priority=True),
        Binding("pagedown", "steer('page(1)')", show=False, priority=True),
    ]

    def __init__(self, heading: str, *, placeholder: str, empty: str) -> None:
        super().__init__(heading)
        self.field, self.menu = (
            TextField(placeholder=placeholder),
            Menu(empty=plain(empty, "$muted")),
        )

    async def action_steer(self, action: str) -> None:
        await self.menu.run_action(action)

    def action_accept(self) -> None:
        raise NotImplementedError

    def on_input_submitted(self) -> None:
        self.action_accept()

    def on_table_selected(self) -> None:
        self.action_accept()


class FindDialog(MenuDialog[str]):
    """Returns the value of one entry. Typing narrows the list, which may be thousands long."""

    def __init__(
        self, heading: str, entries: Sequence[Entry], *, current: str | None = None, question: str = ""
    ) -> None:
        super().__init__(heading, placeholder="Type to narrow the list", empty="Nothing matches.")
        self._entries, self._current, self._question = entries, current, question

    def body(self) -> ComposeResult:
        if self._question:
            yield Static(plain(self._question), classes="dialog-note")
        yield self.field
        yield self.menu

    def buttons(self) -> list[Widget]:
        return [button("enter", "Choose", "screen.accept"), button("esc", "Cancel", "screen.cancel")]

    def on_mount(self) -> None:
        self.menu.styles.height = len(self._entries)
        values = [entry.value for entry in self._entries]
        self.menu.offer(self._entries, values.index(self._current) if self._current in values else 0)

    def matching(self, typed: str) -> list[Entry]:
        found = [entry for entry in self._entries if typed in entry.name.casefold()]
        return sorted(found, key=lambda entry: not entry.name.casefold().startswith(typed))

    def on_input_changed(self, event: Input.Changed) -> None:
        self.menu.offer(self.matching(event.value.casefold()))

    def action_accept(self) -> None:
        if self.menu.selected:
            self.close(self.menu.selected.value)
