"""The two rows around the panes: tabs and the run's state above, keys below."""

from collections.abc import Sequence

from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from textclf_tui.open_run import OpenRun
from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.run_text import run_status, state_badge
from textclf_tui.widgets.text import centred, clickable, fitted, key_hint

GAP = Content("  ")
SMALLEST = Size(72, 20)
SPACED_TABS, ROOMY_TABS = 100, 120  # Columns from which the tabs spread out and still leave the status room.


def is_typing(focused: Widget | None) -> bool:
    return focused is not None and focused.check_consume_key("1", "1")


class TooSmall(LineView):
    """Covers the panes when the terminal cannot hold them."""

    def draw(self, width: int, height: int) -> list[Content]:
        sizes = f"{width}×{height} now, {SMALLEST.width}×{SMALLEST.height} needed"
        message = Content.assemble(("Terminal too small", "bold $warning"), "\n", (sizes, "$muted"))
        return centred(message, width, height)


class TabBar(LineView):
    def __init__(self, tabs: Sequence[str]) -> None:
        super().__init__()
        self._tabs = tabs
        self.active = ""
        self.run: OpenRun | None = None
        self.elsewhere = 0  # Runs that other processes are training.

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.redraw())

    def draw(self, width: int, height: int) -> list[Content]:
        # In a text field a digit is text, so the tabs show the keys that work there.
        prefix = " F" if is_typing(self.screen.focused) else " "
        roomy, spaced = width >= ROOMY_TABS, width >= SPACED_TABS
        line = Content.styled(" textclf ", "bold $primary") if roomy else Content()
        for number, name in enumerate(self._tabs, 1):
            active = name == self.active
            tab = Content.assemble(
                (f"{prefix}{number} ", "" if active else "$accent"),
                (name.title(), "" if active else "$muted"),
            ).pad(roomy, roomy + (active or spaced))
            if active:
                tab = tab.stylize("bold reverse $primary")
            line += clickable(tab, f"app.show_tab({name!r})")
        room = width - line.cell_length - 1
        status = run_status(self.run.session.name, self.run.view, room - 1) if self.run else Content()
        if self.elsewhere and not self.run:
            words = f"{self.elsewhere} running" + " in the background" * roomy
            status = clickable(state_badge("running", words), "app.show_tab('sessions')")
        return [line + fitted(status, room, "right")]


class WarningBar(LineView):
    """A row under the tabs, which is there only while it has something to say."""

    _words = _remedy = Content()

    def __init__(self) -> None:
        super().__init__()
        self.styles.height, self.display = 1, False

    def show(self, words: Content, remedy: Content) -> None:
        self._words, self._remedy, self.display = words, remedy, bool(words)
        self.redraw()

    def draw(self, width: int, height: int) -> list[Content]:
        words = self._words.truncate(width - self._remedy.cell_length - 4, ellipsis=True)
        return [Content.assemble(" ", words, GAP, self._remedy)]


class KeyBar(LineView):
    """The keys that work now, nearest to the focus first. What does not fit is left to the help."""

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.redraw())

    def draw(self, width: int, height: int) -> list[Content]:
        near: dict[str, Content] = {}
        always: dict[str, Content] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled and binding.description not in near | always:
                (always if binding.id == "always" else near)[binding.description] = self._hint(binding)
        room = width - GAP.join(always.values()).cell_length - 2
        left = Content()
        for hint in near.values():
            if left.cell_length + hint.cell_length + GAP.cell_length <= room:
                left += hint + GAP
            elif "Help" in always:
                always["Help"] = key_hint("?", "More", "app.help")
        return [Content.assemble(" ", fitted(left, room), GAP.join(always.values()))]

    def _hint(self, binding: Binding) -> Content:
        key = self.app.get_key_display(binding)
        return key_hint(key, binding.description, f"app.simulate_key({binding.key!r})")
