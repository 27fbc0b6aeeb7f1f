"""The texts that were kept, newest first."""

from textual.app import ComposeResult

from textclf.sessions.events import Prompt
from textclf_tui.display import percent
from textclf_tui.open_run import OpenRun
from textclf_tui.screens.predict.view import View
from textclf_tui.widgets.labels import Colour, named
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import hinted, key_hint, plain, widest


def label_column(title: str, labels: list[str], multilabel: bool) -> Column:
    width = min(max(widest(labels), 8), 24)
    return Column(title, width, "left", most=width * 2 if multilabel else 0)


class HistoryView(View):
    NAME = "History"

    def __init__(self, colour: Colour) -> None:
        super().__init__(colour)
        self._table = Table()
        self.prompts: list[Prompt] = []

    def compose(self) -> ComposeResult:
        yield self._table

    @property
    def current(self) -> Prompt | None:
        return self.prompts[self._table.cursor] if self.prompts else None

    @property
    def picked(self) -> str | None:
        return self.current.text if self.current else None

    @property
    def rows_needed(self) -> int:
        """With its header, or else the line that says it is empty."""
        return self.gutter.height + 1 + len(self.prompts)

    def show(self, run: OpenRun, unsaved: list[Prompt]) -> None:
        prompts, data = [*run.view.prompts, *unsaved][::-1], run.view.data
        grown, self.prompts = len(prompts) != len(self.prompts), prompts
        self._table.columns = [
            label_column("answer", data.labels if data else [], bool(data and data.task == "multilabel")),
            Column("sure", 8),
            Column("text", 20, "left", most=400),
            Column("epoch", 5, optional=1),
        ]
        self._table.empty = (
            plain("Texts appear at the moment they were tried.", "$muted")
            if run.replay
            else hinted("Nothing has been kept yet.", key_hint("enter", "keep the text and its answer"))
        )
        self._table.show(len(prompts), lambda row: self._cells(prompts[row]))
        if grown:
            self._table.move_to(0)

    def _cells(self, prompt: Prompt) -> list[Cell]:
        prediction = prompt.prediction
        warning = plain("! " if prediction.warning else "", "bold $warning")
        sure, epoch = warning + plain(percent(prediction.confidence)), plain(str(prompt.epoch), "$muted")
        return [named(prediction.label, self.colour), sure, prompt.text[:400], epoch]
