"""Help for the pane in view, made from the key table."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from textclf_tui.keys import KeyEntry
from textclf_tui.screens.dialogs import Dialog
from textclf_tui.widgets.prose import wrapped
from textclf_tui.widgets.text import fitted, plain

GETTING_AROUND = (
    "Tab moves between boxes and the arrows move inside one. With the mouse, click a tab, a row, "
    "or any key that is shown. ^ means Ctrl."
)
NOT_NOW = "In another box, or at another time"


class KeyList(Static):
    """A meaning that is too long goes on under itself, clear of the keys."""

    def __init__(self, sections: dict[str, Sequence[KeyEntry]]) -> None:
        super().__init__()
        self._sections = {heading: entries for heading, entries in sections.items() if entries}

    def on_resize(self) -> None:
        indent = max(len(" ".join(each.keys)) for entries in self._sections.values() for each in entries) + 2
        lines = [plain(GETTING_AROUND, "$muted")]
        for heading, entries in self._sections.items():
            dim = "$muted" * (heading == NOT_NOW)
            lines += [Content(), plain(heading, f"bold {dim or '$primary'}")]
            for entry in entries:
                keys = plain(" ".join(entry.keys), dim or "bold $accent")
                for line in wrapped(plain(entry.meaning, dim), self.size.width - indent):
                    lines.append(fitted(keys, indent) + line)
                    keys = Content()
        self.update(Content("\n").join(lines))


class HelpDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "cancel", show=False)]
    AUTO_FOCUS = ".dialog-body"

    def __init__(
        self, pane: str, now: Sequence[KeyEntry], everywhere: Sequence[KeyEntry], later: Sequence[KeyEntry]
    ) -> None:
        super().__init__("Help")
        self._sections = {pane: now, "Everywhere": everywhere, NOT_NOW: later}

    def body(self) -> ComposeResult:
        yield KeyList(self._sections)
