"""Labelled horizontal bars, each with its number."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.content import Content
from textual.geometry import Size

from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.text import fitted, meter, plain, widest


@dataclass(frozen=True)
class Bar:
    label: str  # Users' text is fine here.
    share: float  # Of the full width, from 0 to 1.
    value: str  # The number beside the bar.
    colour: str = "$primary"
    marked: bool = False  # Such as the answer among the classes.
    ticked: bool = False  # Such as a row's true label.


class Bars(LineView, can_focus=True):
    """A line a bar. It scrolls, so a thousand are as cheap as ten."""

    bars: Sequence[Bar] = ()
    thicken = False  # Draw thick bars where there is room for them all.

    def show(self, bars: Sequence[Bar]) -> None:
        self.bars = bars
        self._label_width = widest(bar.label for bar in bars)
        self._value_width = max((len(bar.value) for bar in bars), default=0)
        self._any_marked = any(bar.marked for bar in bars)
        self._any_ticked = any(bar.ticked for bar in bars)
        self.redraw()

    def allow_focus(self) -> bool:
        return self.can_focus and self.max_scroll_y > 0

    def extent(self) -> Size:
        return Size(0, len(self.bars))

    def draw(self, width: int, height: int) -> list[Content]:
        top = self.scroll_offset.y
        looks: Sequence[str | None] = [None]
        if self.thicken and height >= 2 * len(self.bars):
            looks = "▄█▀" if height >= 3 * len(self.bars) else "█ "
        return [self._line(bar, width, block) for bar in self.bars[top : top + height] for block in looks]

    def _line(self, bar: Bar, width: int, block: str | None) -> Content:
        """One line of a thin bar, or of a thick one that is built of `block`."""
        weight = "bold " if bar.marked else ""
        mark = ("▸ " if bar.marked else "  ") if self._any_marked else ""
        tick = ("✓ " if bar.ticked else "  ") if self._any_ticked else ""
        room = width - len(tick + mark) - self._value_width - 2
        label_width = min(self._label_width, max(room * 3 // 5, room - 6))
        length = max(room - label_width, 0)
        if block is None:
            drawn = meter(bar.share, length, bar.colour)
        else:
            filled = round(bar.share * length)
            drawn = Content.assemble((block * filled, bar.colour), (block * (length - filled), "$surface"))
            if block != "█":
                return drawn.pad_left(len(tick + mark) + label_width + 1)
        return Content.assemble(
            (tick, "bold $success"),
            (mark, bar.colour),
            fitted(plain(bar.label, weight + bar.colour), label_width),
            " ",
            drawn,
            " ",
            fitted(plain(bar.value, weight), self._value_width, "right"),
        )
