"""The workbench: five panes around one data set and one open run.

A pane reaches the app as `self.workbench`. The Data pane uses it in four ways:

- `workbench.use_dataset(dataset)` hands over the whole `Dataset` once it is loaded, and `None` when it starts
  to load another. The t key trains on it. Given no source, the pane loads the built-in sample.
- `workbench.settings` is the Train form's last valid `Settings`. To follow it, call
  `self.watch(self.workbench, "settings", callback)`.
- `workbench.open_in_predict(text)` shows the Predict pane with that text in its prompt.
- `workbench.label_colour(label, labels)` is the label's colour, as a style for `Content`.

Slow work goes through `threads.run_in_thread`, errors through `workbench.show_error`, and users' text through
`widgets.text.plain`. The screen has the class -narrow under 110 columns, else -wide, and -short under 34
rows, else -tall.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.reactive import var

from textclf.data.source import Source
from textclf.errors import TextclfError
from textclf.sessions import Session, SessionStore
from textclf.settings import Settings
from textclf_tui.screens.dialogs import ErrorDialog
from textclf_tui.screens.pane import Pane
from textclf_tui.theme import DARK, LIGHT, LabelColours, starting_theme
from textclf_tui.widgets.frame import KeyBar, TabBar

if TYPE_CHECKING:
    from textclf.data import Dataset

TABS = ("data", "train", "evaluate", "predict", "sessions")


class Workbench(App[None]):
    CSS_PATH: ClassVar = ["app.tcss", "screens/data/data.tcss"]
    HORIZONTAL_BREAKPOINTS: ClassVar = [(0, "-narrow"), (110, "-wide")]
    VERTICAL_BREAKPOINTS: ClassVar = [(0, "-short"), (34, "-tall")]
    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(f"{n},f{n}", f"show_tab({tab!r})", tab.title(), show=False)
            for n, tab in enumerate(TABS, 1)
        ),
        Binding("ctrl+t", "toggle_theme", "Theme", show=False),
        Binding("q", "quit", "Quit", id="always"),
    ]

    dataset: var[Dataset | None] = var(None)
    settings: var[Settings] = var(Settings)

    def __init__(
        self,
        *,
        store: SessionStore,
        source: Source | None = None,
        replay: Session | None = None,
        speed: float = 1.0,
    ) -> None:
        super().__init__()
        self.store, self._source = store, source
        self.label_colour = LabelColours()
        self.animation_level = "none"
        self._panes: dict[str, Pane] = {}
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = starting_theme().name

    def compose(self) -> ComposeResult:
        yield TabBar(TABS)
        yield Container(id="panes")
        yield KeyBar()

    async def on_mount(self) -> None:
        await self.action_show_tab("data")

    def use_dataset(self, dataset: Dataset | None) -> None:
        self.dataset = dataset

    def open_in_predict(self, text: str) -> None:
        self.call_later(self.action_show_tab, "predict")

    def show_error(self, error: BaseException) -> None:
        self.push_screen(ErrorDialog(TextclfError.wrap(error)))

    async def action_show_tab(self, tab: str) -> None:
        from textclf_tui.screens.data import DataScreen

        if tab not in self._panes:
            self._panes[tab] = DataScreen(self._source) if tab == "data" else Pane()
            await self.query_one("#panes").mount(self._panes[tab])
        for name, pane in self._panes.items():
            pane.display = name == tab
        self.query_one(TabBar).active = tab
        self.query_one(TabBar).redraw()
        self._panes[tab].entered()

    def action_toggle_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name


def run_app(
    *, store: SessionStore, source: Source | None = None, replay: Session | None = None, speed: float = 1.0
) -> None:
    Workbench(store=store, source=source, replay=replay, speed=speed).run()
