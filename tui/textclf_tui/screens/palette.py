"""The command palette: what the keys do here, and the main commands of the other panes."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode

from textclf_tui.keys import app_keys, pane_keys
from textclf_tui.screens.menu import Entry, FindDialog

if TYPE_CHECKING:
    from textclf_tui.app import Workbench

# By action. None of these changes anything that its user has not been shown first.
MAIN_ACTIONS = {
    "data": ("open", "reading", "search", "notices"),
    "train": ("tune", "toggle_form", "show_board", "train_again", "stop"),
    "evaluate": ("mistakes", "curves", "pairs"),
    "sessions": ("compare", "replay", "rename", "delete"),
    "audit": ("search", "classes", "export"),
}


class Command(NamedTuple):
    binding: Binding
    keys: str
    node: DOMNode | None = None  # Whose binding it is, or else
    tab: str = ""  # the pane to go to first.


def open_palette(app: "Workbench", tabs: Mapping[str, str]) -> None:
    now, _ = pane_keys(app.panes[app.tab])
    commands = [
        Command(entry.binding, entry.keys[0], entry.node)
        for entry in (*now, *app_keys(app, now, [])[0])
        if entry.binding.action not in ("palette", "leave_field")
    ]
    commands += [
        Command(binding, app.get_key_display(binding), tab=tab)
        for tab, pane in tabs.items()
        if tab != app.tab
        for binding in main_bindings(tab, resolve_name(pane))
    ]

    async def run(command: Command) -> None:
        if not await app.run_action(command.binding.action, command.node or app.panes[command.tab]):
            app.notify(f"{command.binding.description} does not apply now.", timeout=3)

    async def chosen(place: str | None) -> None:
        if place is not None:
            if tab := commands[int(place)].tab:
                await app.action_show_tab(tab)
            app.key_order.put(partial(run, commands[int(place)]))

    app.push_screen(Palette(commands), chosen)


def main_bindings(tab: str, pane: type[DOMNode]) -> Iterator[Binding]:
    bindings = [binding for _, binding in pane._merged_bindings or ()]
    for action in MAIN_ACTIONS.get(tab, ()):
        yield next(binding for binding in bindings if binding.action == action)


class Palette(FindDialog):
    """Returns the command's place in the list."""

    def __init__(self, commands: Sequence[Command]) -> None:
        self._commands = commands
        super().__init__("Commands", [_entry(place, command) for place, command in enumerate(commands)])

    def matching(self, typed: str) -> list[Entry]:
        """Each typed word starts a word of the line. Those that are found by their name come first."""

        def holds(text: str) -> bool:
            words = text.casefold().replace("-", " ").replace("/", " ").split()
            return all(any(word.startswith(part) for word in words) for part in typed.split())

        found = [entry for entry in self._entries if holds(f"{entry.name} {entry.note}")]
        return sorted(
            found, key=lambda entry: not holds(self._commands[int(entry.value)].binding.description)
        )


def _entry(place: int, command: Command) -> Entry:
    binding = command.binding
    name = f"{command.tab.title()}: {binding.description}" if command.tab else binding.description
    return Entry(str(place), name, f"{command.keys:<5} {binding.tooltip}", "" if command.tab else "bold")
