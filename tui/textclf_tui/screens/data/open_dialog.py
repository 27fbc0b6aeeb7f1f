"""The dialog that picks data: files, a folder, a built-in name or a Hub id."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Static

from textclf.data.source import Source
from textclf_tui.display import shown
from textclf_tui.jobs import LatestJob
from textclf_tui.screens.data.places import Folder, list_folder, offers, split_typed
from textclf_tui.screens.dialogs import button
from textclf_tui.screens.menu import Entry, MenuDialog
from textclf_tui.widgets.text import plain


class OpenDialog(MenuDialog[Source]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete", "Complete", priority=True),
        Binding("ctrl+n", "add", "Add to the set", priority=True),
    ]

    def __init__(self) -> None:
        super().__init__(
            "Open data", placeholder="A file, a folder, a built-in name or a Hub id", empty="No such folder."
        )
        self._gathered: list[str] = []
        self._gathered_line = Static(id="gathered")
        self._listings: dict[str, list[Entry] | None] = {}
        self._real_folders: dict[str, str] = {}  # By how the text field shows them.
        self._listing = LatestJob(self)
        self._accept_when_listed = False

    def body(self) -> ComposeResult:
        yield self.field
        yield self.menu
        yield self._gathered_line

    def buttons(self) -> list[Widget]:
        return [
            button("tab", "Complete", "screen.complete"),
            button("^n", "Several files", "screen.add"),
            button("enter", "Open", "screen.accept"),
            button("esc", "Cancel", "screen.cancel"),
        ]

    def on_mount(self) -> None:
        self._offer()

    def on_input_changed(self) -> None:
        self._offer()

    def action_complete(self) -> None:
        if entry := self.menu.selected:
            self._type(entry.value)

    def action_add(self) -> None:
        if (entry := self.menu.selected) and entry.value:
            if entry.value in self._gathered:
                self._gathered.remove(entry.value)
            else:
                self._gathered.append(entry.value)
            names = " + ".join(split_typed(name.rstrip("/"))[1] for name in self._gathered)
            advice = f"One set: {names}. Add more with ^n; enter opens them with the selected one."
            self._gathered_line.update(plain(advice if names else "", "$accent"))

    def action_accept(self) -> None:
        entry = self.menu.selected
        if self._listing.running:
            self._accept_when_listed = True
        elif isinstance(entry, Folder) and entry.value not in self._gathered:
            self._type(entry.value)
        elif entry:
            self.close(Source(data=tuple(dict.fromkeys([*self._gathered, entry.value]))))

    def _type(self, path: str) -> None:
        folder = split_typed(path)[0]
        self._real_folders[shown(folder)] = folder
        self.field.value = shown(path)
        self.field.action_end()

    def _offer(self) -> None:
        folder, start = split_typed(self.field.value.strip())
        folder = self._real_folders.get(folder, folder)
        if folder in self._listings:
            self._listing.cancel()
            self.menu.offer(offers(folder + start, self._listings[folder]))
            if self._accept_when_listed:
                self._accept_when_listed = False
                self.action_accept()
            return

        def listed(entries: list[Entry] | None) -> None:
            self._listings[folder] = entries
            self._offer()

        self._listing.start(lambda _: list_folder(folder), listed, lambda _: listed(None))
