"""The key table: the bindings of the app, a pane and its widgets. Help and the palette are made from it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from textual.actions import parse
from textual.binding import Binding
from textual.dom import DOMNode


class KeyEntry(NamedTuple):
    node: DOMNode
    binding: Binding
    keys: list[str]  # As they are displayed.

    @property
    def meaning(self) -> str:
        return self.binding.tooltip or self.binding.description

    @property
    def available(self) -> bool:
        _, action, parameters = parse(self.binding.action)
        return bool(self.node.check_action(action, parameters))


def key_table(nodes: Iterable[DOMNode]) -> Iterator[KeyEntry]:
    """One entry for each thing that can be done. Textual's own scrolling and editing keys are left out."""
    entries: dict[str, KeyEntry] = {}
    for node in nodes:
        for _, binding in node._bindings:
            if (binding.show or binding.tooltip) and binding.description and not binding.system:
                entry = entries.setdefault(
                    binding.tooltip or binding.description, KeyEntry(node, binding, [])
                )
                if (key := node.app.get_key_display(binding)) not in entry.keys:
                    entry.keys.append(key)
    return iter(entries.values())
