"""The search field of Data and Audit, and the chips beside it. Both run actions of the box that owns them."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from textclf.browsing import Query
from textclf_tui.screens.dialogs import TextField
from textclf_tui.widgets.text import clickable, plain


class SearchField(TextField):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,down", "rows", "Rows", tooltip="Go to the rows that were found"),
        Binding("ctrl+r", "flip('regex')", "Regex", tooltip="Search for a regular expression or plain text"),
        Binding("ctrl+s", "flip('match_case')", "Match case", tooltip="Tell upper from lower case, or not"),
    ]

    def __init__(self, owner: Widget, rows: Widget) -> None:
        super().__init__(placeholder="/ Search")
        self._owner, self._rows = owner, rows

    def action_rows(self) -> None:
        self.screen.set_focus(self._rows)

    async def action_flip(self, flag: str) -> None:
        await self._owner.run_action(f"flip({flag!r})")


class Chips(Static):
    """The search's switches, then the state of each filter beside its key."""

    ALLOW_SELECT = False

    def __init__(self, owner: Widget) -> None:
        super().__init__()
        self._owner, self.auto_links = owner, False

    def show(self, query: Query, *filters: Content) -> None:
        switches = _switch(".*", "regex", query.regex), _switch("Aa", "match_case", query.match_case)
        self.update(Content(" ").join([*switches, *filters]))

    async def action_ask(self, action: str) -> None:
        await self._owner.run_action(action)


def chip(key: str, value: str | None, idle: str, action: str, colour: str = "$primary") -> Content:
    state = plain(idle, "$muted") if value is None else plain(value, f"bold underline {colour}")
    words = Content.assemble(" ", (key, "bold $accent"), " ", state.truncate(18, ellipsis=True))
    return clickable(words, f"ask({action!r})")


def _switch(name: str, flag: str, on: bool) -> Content:
    action = f"flip({flag!r})"
    return clickable(plain(f" {name} ", "bold reverse $primary" if on else "$muted"), f"ask({action!r})")
