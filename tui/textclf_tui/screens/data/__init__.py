"""The Data pane."""

from textual.app import ComposeResult
from textual.widgets import Static

from textclf.data.source import Source
from textclf_tui.screens.pane import Pane
from textclf_tui.threads import run_in_thread

__all__ = ["DataScreen"]


class DataScreen(Pane):
    def __init__(self, source: Source | None) -> None:
        super().__init__()
        self._source = source or Source(data=("sample",))

    def compose(self) -> ComposeResult:
        yield Static("Data", classes="panel")

    def on_mount(self) -> None:
        import textclf.data as data

        run_in_thread(self, lambda: data.load(self._source), self.workbench.use_dataset)
