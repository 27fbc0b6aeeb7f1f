"""The key table: the bindings of the app, a pane and its widgets. Help and the palette are made from it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from textual.actions import parse
from textual.binding import Binding
from textual.dom import DOMNode
from textual.widget import Widget


class KeyEntry(NamedTuple):
    node: DOMNode
    binding: Binding
    keys: list[str]  # As they are displayed.

    @property
    def meaning(self) -> str:
        return self.binding.tooltip or self.binding.description

    @property
    def available(self) -> bool:
        namespace, action, parameters = parse(self.binding.action)
        return bool((self.node.app if namespace == "app" else self.node).check_action(action, parameters))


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


def pane_keys(pane: Widget) -> tuple[list[KeyEntry], list[KeyEntry]]:
    """Those that work now, nearest to the focus first, and the other keys of the boxes that are in view."""
    path = (pane.screen.focused or pane).ancestors_with_self
    near = path[: path.index(pane) + 1] if pane in path else [pane]
    now: list[KeyEntry] = []
    for entry in key_table(near):
        if entry.available and not any(entry.keys[0] in nearer.keys for nearer in now):
            now.append(entry)
    in_view = (box for box in pane.walk_children() if all(node.display for node in box.ancestors_with_self))
    return now, [entry for entry in key_table([*near, *in_view]) if entry not in now]


def app_keys(
    app: DOMNode, now: list[KeyEntry], later: list[KeyEntry]
) -> tuple[list[KeyEntry], list[KeyEntry]]:
    """The app's keys that work and are not among the pane's, and all the keys that do not work now."""
    listed = {entry.meaning for entry in (*now, *later)}
    own = [entry for entry in key_table([app]) if entry.meaning not in listed]
    return [each for each in own if each.available], later + [each for each in own if not each.available]
