"""Asks how long a search may take, and among which models."""

from collections.abc import Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Label, Static

from textclf.errors import TextclfError
from textclf.settings import MODELS
from textclf.tuning import Request, choose_request
from textclf_tui.screens.dialogs import Dialog, TextField, button
from textclf_tui.widgets.text import plain


class TuneDialog(Dialog[Request]):
    # Priority moves the focus before the next key is read, however fast it follows.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab,down", "app.focus_next", show=False, priority=True),
        Binding("up", "app.focus_previous", show=False, priority=True),
    ]

    def __init__(
        self, data: str, budget: str, models: str, fixed: Mapping[str, str], must_wait: bool
    ) -> None:
        super().__init__(f"Tune on {data}")
        self._budget, self._models = TextField(budget, "90s, 5m or 1h30m"), TextField(models, "all")
        self._fixed, self._must_wait = fixed, must_wait
        self._problem = Static(classes="dialog-problem")

    @property
    def typed(self) -> tuple[str, str]:
        return self._budget.value, self._models.value

    def body(self) -> ComposeResult:
        kept = " ".join(f"{name}={value}" for name, value in self._fixed.items())
        notes = [
            f"Models: all, or some of {', '.join(MODELS)}.",
            f"Every trial keeps {kept}." if kept else "Every trial keeps what you change in the form.",
            *["A run is under way, so the search will wait for its turn."] * self._must_wait,
        ]
        for name, field in (("Budget", self._budget), ("Models", self._models)):
            yield Horizontal(Label(name), field, classes="field")
        yield Static(plain("\n".join(notes), "$muted", multiline=True))
        yield self._problem

    def buttons(self) -> list[Widget]:
        start = button("enter", "Queue" if self._must_wait else "Start", "screen.accept")
        return [start, button("esc", "Cancel", "screen.cancel")]

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        budget, models = self.typed
        try:
            self.close(choose_request(budget, [] if models.strip() == "all" else [models], self._fixed))
        except TextclfError as error:
            self._problem.update(plain(f"✗ {error}"))
