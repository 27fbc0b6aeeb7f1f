"""The panel of text lengths."""

from __future__ import annotations

from math import ceil
from typing import TYPE_CHECKING

from textual.content import Content

from textclf.errors import TextclfError
from textclf_tui.display import percent
from textclf_tui.screens.data.statistics import Statistics, caveats, waiting
from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.prose import wrapped
from textclf_tui.widgets.text import plain

if TYPE_CHECKING:
    from textclf.browsing.lengths import Histogram, Lengths

_EIGHTHS = " ▁▂▃▄▅▆▇█"


class LengthsPanel(LineView, can_focus=True):
    BORDER_TITLE = "Lengths in tokens"

    statistics: Statistics | None = None

    def draw(self, width: int, height: int) -> list[Content]:
        view = self.statistics.model_view.get() if self.statistics else None
        if view is None or isinstance(view, TextclfError):
            return wrapped(waiting(view, "Counting tokens…"), width)
        words = [_summary(view.lengths, width), *caveats(view)]
        histogram = view.lengths.histogram(width)
        cell = max(1, width // len(histogram.counts))
        return (
            words
            + _columns(histogram, cell, height - len(words) - 1)
            + [_axis(histogram, cell, view.lengths)]
        )


def _summary(lengths: Lengths, width: int) -> Content:
    share = "<0.1%" if 0 < lengths.share_cut < 0.0005 else percent(lengths.share_cut)
    cut = f"{share} cut at {lengths.max_tokens:,}" if lengths.max_tokens else "never cut"
    facts = [
        Content.assemble(("median ", "$muted"), f"{lengths.quantile(0.5):,}"),
        Content.assemble(("longest ", "$muted"), f"{lengths.longest:,}"),
        plain(cut, "$error" if lengths.share_cut else ""),
    ]
    if (line := Content("  ").join(facts)).cell_length <= width:
        return line
    return Content("  ").join(facts[::2])


def _columns(histogram: Histogram, cell: int, height: int) -> list[Content]:
    """A bin with any row in it is at least an eighth of a line high."""
    tallest = max(histogram.counts)
    eighths = [ceil(count / tallest * height * 8) for count in histogram.counts]
    gap = " " * (cell > 2)
    lines = []
    for level in reversed(range(height)):
        bars = "".join(_EIGHTHS[min(max(e - level * 8, 0), 8)] * (cell - len(gap)) + gap for e in eighths)
        kept, cut = bars[: histogram.first_cut * cell], bars[histogram.first_cut * cell :]
        cut = f"┊{cut[1:]}" if cut.startswith(" ") else cut
        lines.append(Content.assemble((kept, "$primary"), (cut, "$error")))
    return lines


def _axis(histogram: Histogram, cell: int, lengths: Lengths) -> Content:
    bins = len(histogram.counts)
    end = bins * histogram.width
    marks = {0: ("1", "$muted")}
    last = f"{end:,}+" if lengths.longest > end else f"{end:,}"
    wanted = [(histogram.first_cut * cell, "✂", "bold $error")] * (histogram.first_cut < bins)
    wanted += [(bins * cell - len(last), last, "$muted")]
    step = next(step for step in (1, 2, 5, 10) if step * cell >= 8)
    wanted += [((b - 1) * cell, f"{b * histogram.width:,}", "$muted") for b in range(step, bins, step)]
    for column, name, style in wanted:
        if all(column > at + len(other) or column + len(name) < at for at, (other, _) in marks.items()):
            marks[column] = (name, style)
    line = Content()
    for column, mark in sorted(marks.items()):
        line = Content.assemble(line, " " * (column - len(line)), mark)
    return line
