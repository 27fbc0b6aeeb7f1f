"""One answer: its label, any warning, its strongest words, and a bar for each class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from textclf.sessions.events import Prompt
from textclf_tui.display import percent
from textclf_tui.widgets.bars import Bar, Bars
from textclf_tui.widgets.labels import Colour, answer_bars, named
from textclf_tui.widgets.text import DOT, fitted, plain, set_titles

TITLE = plain("Answer")


class LabelBars(Bars):
    """The bar that the cursor is on is the label to explain."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "step(-1)", "Label", tooltip="In the answer: explain the label above", show=False),
        Binding("down,j", "step(1)", "Label", tooltip="In the answer: explain the label below", show=False),
        Binding("home", "choose(0)", "First", tooltip="In the answer: explain the answer again", show=False),
    ]
    thicken = True
    cursor: int | None = None  # None where there is nothing to explain.

    @dataclass
    class Chosen(Message):
        label: str | None  # None for the answer, whichever it becomes.

    def allow_focus(self) -> bool:
        return self.cursor is not None or super().allow_focus()

    def on_resize(self) -> None:
        if self.cursor is not None:
            self.move_to(self.cursor)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            row = self.scroll_offset.y + offset.y // self._rows_a_bar
            if row < len(self.bars):
                self.action_choose(row)

    def action_step(self, rows: int) -> None:
        if self.cursor is None:
            self.scroll_relative(y=rows, animate=False)
        else:
            self.action_choose((self.cursor + rows) % len(self.bars))

    def action_choose(self, row: int) -> None:
        if self.cursor is not None:
            self.move_to(row)
            self.post_message(self.Chosen(self.bars[row].label if row else None))

    def move_to(self, row: int | None) -> None:
        self.cursor, row = row, row or 0
        top = min(max(self.scroll_offset.y, row + 1 - max(self.size.height, 1)), row)
        self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self.redraw()

    def draw(self, width: int, height: int) -> list[Content]:
        lines, each = super().draw(width - 2, height), self._rows_a_bar
        if self.cursor is not None:
            row = (self.cursor - self.scroll_offset.y) * each + (each == 3)
            if 0 <= row < len(lines):
                lines[row] = fitted(lines[row], width - 1) + plain("◂", "$primary" if self.has_focus else "")
        return lines

    @property
    def _rows_a_bar(self) -> int:
        return min(max(self.size.height // max(len(self.bars), 1), 1), 3)


class AnswerPanel(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self._headline, self.bars = Static(id="headline"), LabelBars()
        self.prompt: Prompt | None = None
        self._verdict = self._warning = self._reasons = Content()

    def compose(self) -> ComposeResult:
        yield self._headline
        yield self.bars

    @property
    def rows_needed(self) -> int:
        return self.gutter.height + self._headline.size.height + len(self.bars.bars)

    def show(
        self,
        prompt: Prompt,
        colour: Colour,
        positive: str | None,
        thresholds: dict[str, float],
        true: Sequence[str] | None,
    ) -> None:
        self.prompt, prediction = prompt, prompt.prediction
        self._verdict = named(prediction.label, colour).stylize("bold")
        note = "" if positive is None else f"the positive class is {positive} · "
        if isinstance(prediction.label, str):
            self._verdict += plain(f"  {percent(prediction.confidence)}")
        elif prediction.label is None:
            self._verdict += plain("  no label reaches its threshold", "$muted")
        else:
            note = "▸ is over its threshold · "
        self._warning = plain(f"! {prediction.warning}" if prediction.warning else "", "$warning")
        bars, title = answer_bars(prediction, colour, thresholds), TITLE
        if true is not None:
            bars = [replace(bar, ticked=True) if bar.label in true else bar for bar in bars]
            title += DOT + plain("✓ ", "$success") + plain("true ", "not bold $muted") + named(true, colour)
        self._show(bars, f"{note}checkpoint of epoch {prompt.epoch}", title)

    def point_at(self, label: str | None) -> None:
        """The label that is explained, or with None the answer."""
        self.bars.move_to(next((row for row, bar in enumerate(self.bars.bars) if bar.label == label), 0))

    def show_reasons(self, reasons: Content) -> None:
        self._reasons = reasons
        self._show_headline()

    def show_message(self, message: Content, labels: list[str], colour: Colour) -> None:
        self.prompt, self._verdict = None, message
        self._warning = self._reasons = Content()
        self._show([Bar(label, 0, f"{percent(None):>6}", colour(label)) for label in labels], "")
        self.bars.move_to(None)

    def _show(self, bars: list[Bar], note: str, title: Content = TITLE) -> None:
        set_titles(self, title, plain(note))
        self._show_headline()
        self.bars.show(bars)

    def _show_headline(self) -> None:
        self._headline.update(
            Content("\n").join([self._verdict, self._warning or self._reasons]), layout=False
        )
