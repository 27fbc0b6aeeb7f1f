"""Choosing classes by typing, beside the rows, so that the text stays in sight."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content

from textclf.data.spelling import label_key, tidy
from textclf_tui.display import shown
from textclf_tui.screens.dialogs import TextField
from textclf_tui.screens.menu import Entry, Menu
from textclf_tui.widgets.table import Cell, Table
from textclf_tui.widgets.text import plain, set_titles

TICKS = {True: "[x] ", False: "[ ] ", None: "[-] "}


@dataclass(frozen=True)
class Question:
    """With `toggled`, several classes can be ticked; with `chosen`, one is picked."""

    heading: str
    entries: Sequence[Entry]
    new: str  # The note beside a typed name that is not among the entries.
    chosen: Callable[[str], object] | None = None
    toggled: Callable[[dict[str, bool]], object] | None = None  # Is given the ticks that changed.
    ticks: Mapping[str, bool | None] = field(default_factory=dict)  # None where only some rows have it.
    new_first: bool = False
    note: str = ""


class PickerField(TextField):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "picker('accept')", "Choose"),
        Binding("tab", "picker('tick')", "Tick", tooltip="In the list of labels: tick or untick one"),
        Binding("tab", "picker('complete')", "Complete", show=False),
        Binding("escape", "picker('close')", "Cancel"),
        Binding("up", "menu('move(-1)')", show=False),
        Binding("down", "menu('move(1)')", show=False),
        Binding("pageup", "menu('page(-1)')", show=False),
        Binding("pagedown", "menu('page(1)')", show=False),
    ]

    def __init__(self, picker: "Picker") -> None:
        super().__init__(placeholder="Type a class, or a new one")
        self._picker = picker

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        question = self._picker.question
        if action == "picker":
            return bool(question and (question.toggled or parameters != ("tick",)))
        return True

    async def action_picker(self, action: str) -> None:
        await self._picker.run_action(action)

    async def action_menu(self, action: str) -> None:
        await self._picker.menu.run_action(action)

    def on_blur(self) -> None:
        if self.screen.focused not in (self, None):
            self._picker.dismiss()


class TickMenu(Menu):
    ticks: Mapping[str, bool | None] | None = None

    def _entry_cells(self, place: int) -> list[Cell]:
        entry = self.entries[place]
        tick = "" if self.ticks is None else TICKS[self.ticks.get(entry.value, False)]
        return [plain(tick) + plain(entry.name, entry.colour), plain(entry.note, "$muted")]


class Picker(Vertical):
    def __init__(self, make_room: Callable[[bool], object], closed: Callable[[], object]) -> None:
        super().__init__(classes="panel")
        self.field, self.menu = PickerField(self), TickMenu(empty=plain("Type a class's name.", "$muted"))
        self.question: Question | None = None
        self._make_room, self._give_focus_back = make_room, closed
        self._entries: dict[str, Entry] = {}  # By the key of their names.
        self._ticks: dict[str, bool | None] = {}
        self.display = False

    def compose(self) -> ComposeResult:
        yield from (self.field, self.menu)

    def ask(self, question: Question) -> None:
        self.question, self._ticks = question, dict(question.ticks)
        self._entries = {label_key(entry.value): entry for entry in question.entries}
        self.menu.ticks = self._ticks if question.toggled else None
        self.menu.indent = len(TICKS[True]) if question.toggled else 0
        set_titles(self, plain(question.heading), plain(question.note) if question.note else Content())
        self._clear()
        self.display = True
        self._make_room(True)
        self.screen.set_focus(self.field)
        self.refresh_bindings()

    def dismiss(self) -> None:
        self.question, self.display = None, False
        self._make_room(False)

    def action_close(self) -> None:
        self.dismiss()
        self._give_focus_back()

    def action_tick(self) -> None:
        if entry := self.menu.selected:
            self._ticks[entry.value] = not self._ticks.get(entry.value)
            self._entries.setdefault(label_key(entry.value), entry)
            self._clear(entry)

    def action_complete(self) -> None:
        if entry := self.menu.selected:
            self.field.value = shown(entry.value)
            self.field.action_end()

    def action_accept(self) -> None:
        question, entry = self.question, self.menu.selected
        if question and question.toggled:
            if self.field.value.strip():
                self.action_tick()
            before = question.ticks
            changes = {name: bool(on) for name, on in self._ticks.items() if on != before.get(name, False)}
            self.action_close()
            question.toggled(changes)
        elif question:
            self.action_close()
            if question.chosen and entry:
                question.chosen(entry.value)

    def on_input_changed(self, event: TextField.Changed) -> None:
        event.stop()
        self._offer()

    def on_table_highlighted(self, event: Table.Highlighted) -> None:
        event.stop()

    def on_table_selected(self, event: Table.Selected) -> None:
        event.stop()
        if self.question and self.question.toggled:
            self.action_tick()
        else:
            self.action_accept()

    def _clear(self, select: Entry | None = None) -> None:
        with self.field.prevent(TextField.Changed):
            self.field.value = ""
        self._offer()
        if select:
            self.menu.move_to(self.menu.entries.index(select))

    def _offer(self) -> None:
        """The exact name, then names that start as typed, then those that hold each typed word."""
        name, question = tidy(self.field.value), self.question
        typed = label_key(name)
        keys = [key for key in self._entries if all(word in key for word in typed.split())]
        keys.sort(key=lambda key: (key != typed, not key.startswith(typed)))
        entries = [self._entries[key] for key in keys]
        if question and name and typed not in self._entries:
            entries.insert(0 if question.new_first else len(entries), Entry(name, name, question.new, "bold"))
        self.menu.offer(entries)
