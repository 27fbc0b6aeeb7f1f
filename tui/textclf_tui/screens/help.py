"""Help for the pane in view, made from the key table."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from textclf_tui.keys import KeyEntry
from textclf_tui.screens.dialogs import Dialog
from textclf_tui.widgets.text import fitted, plain

GETTING_AROUND = (
    "Tab moves between boxes and the arrows move inside one. With the mouse, click a tab, a row, "
    "or any key that is shown. ^ means Ctrl."
)


class HelpDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "cancel", show=False)]
    AUTO_FOCUS = ".dialog-body"

    def __init__(self, pane: str, pane_keys: Sequence[KeyEntry], app_keys: Sequence[KeyEntry]) -> None:
        super().__init__("Help")
        self._sections: dict[str, list[KeyEntry]] = {pane: [], "Everywhere": list(app_keys)}
        for entry in pane_keys:
            group = entry.binding.group
            self._sections.setdefault(group.description if group else pane, []).append(entry)

    def body(self) -> ComposeResult:
        lines = [plain(GETTING_AROUND, "$muted")]
        width = max(len(" ".join(entry.keys)) for entries in self._sections.values() for entry in entries) + 2
        for heading, entries in self._sections.items():
            lines += [Content(), plain(heading, "bold $primary")]
            for entry in entries:
                lines.append(
                    fitted(plain(" ".join(entry.keys), "bold $accent"), width) + plain(entry.meaning)
                )
        yield Static(Content("\n").join(lines))
