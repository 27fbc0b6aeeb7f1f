"""The rows behind a cell or a label, with the whole text of the selected one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Literal

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message

from textclf.analysis.scores import JudgedRow
from textclf.errors import TextclfError
from textclf_tui.display import percent
from textclf_tui.jobs import LatestJob
from textclf_tui.screens.audit.search import Brought
from textclf_tui.screens.evaluate.source import BACK, RowSource, why_not
from textclf_tui.widgets.labels import Colour, named
from textclf_tui.widgets.prose import Prose
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import hinted, plain, set_titles, widest

if TYPE_CHECKING:
    from textclf.data.arrays import Indices
    from textclf.evaluating.mistakes import Found, SplitReview

Kind = Literal["mistakes", "false positives", "misses"]
NEXT_KIND: dict[Kind, Kind] = {
    "mistakes": "false positives",
    "false positives": "misses",
    "misses": "mistakes",
}
MOST_CHARACTERS = 20_000  # Of the selected text.


@dataclass(frozen=True)
class Wanted:
    """A cell's rows, a label's mistakes of some kind, or with neither every mistake."""

    cell: tuple[str, str] | None = None
    label: str | None = None
    kind: Kind = "mistakes"

    def find(self, review: SplitReview) -> Found:
        if self.label is None:
            return review.find(*self.cell or ())
        if self.kind == "mistakes":
            return review.involving(self.label)
        return review.find(true=self.label) if self.kind == "misses" else review.find(predicted=self.label)

    def title(self, colour: Colour) -> Content:
        if self.cell:
            return Content(" → ").join(plain(name, colour(name)) for name in self.cell)
        if self.label is None:
            return plain("Mistakes")
        kind = "false positives and misses" if self.kind == "mistakes" else self.kind
        return plain(self.label, colour(self.label)) + plain(f": {kind}")


class WholeText(Prose):
    content_shown = Content()

    def prose(self) -> Content:
        return self.content_shown


class JudgedRows(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "enter", "open", "Try in Predict", tooltip="Put this row's text in Predict, to edit and retry"
        ),
        Binding("l", "relabel", "Relabel", tooltip="Take these rows to Audit, to correct their labels"),
        Binding("f", "next_kind", "Kind", tooltip="List a label's false positives, its misses, or both"),
    ]

    @dataclass
    class Opened(Message):
        row: JudgedRow

    @dataclass
    class Doubted(Message):
        rows: Brought

    def __init__(self) -> None:
        super().__init__()
        self.table, self._whole = Table(classes="panel"), WholeText(classes="panel")
        self._job = LatestJob(self)
        self._shown: tuple[RowSource, Wanted] | None = None
        self._found: Found | None = None

    @property
    def selected(self) -> JudgedRow | None:
        return self._found[self.table.cursor] if self._found else None

    @property
    def is_reading(self) -> bool:
        return self._job.running

    def compose(self) -> ComposeResult:
        yield from (self.table, self._whole)

    def show(self, source: RowSource, wanted: Wanted | None = None) -> None:
        """With no `wanted`, the same rows of another split."""
        asked = wanted or (self._shown[1] if self._shown else Wanted())
        if (source, asked) == self._shown and self._found:
            return
        self._shown = source, asked
        self._show_message(plain("Reading the rows…", "$muted"))
        set_titles(self.table, asked.title(source.colour), Content())
        self._job.start(
            lambda _: asked.find(source.review()).without_copies(), self._show_found, self._show_failure
        )
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "relabel":
            return self._found is not None and len(self._found) > 0
        return action != "next_kind" or bool(self._shown and self._shown[1].label is not None)

    def action_open(self) -> None:
        if row := self.selected:
            self.post_message(self.Opened(row))

    def action_relabel(self) -> None:
        if self._found and self._shown and (row := self.selected):
            source, wanted = self._shown
            self.post_message(self.Doubted(Brought(wanted.title(source.colour), self._found.texts, row.text)))

    def action_next_kind(self) -> None:
        if self._shown:
            source, wanted = self._shown
            self.show(source, replace(wanted, kind=NEXT_KIND[wanted.kind]))

    def on_table_highlighted(self, event: Table.Highlighted) -> None:
        event.stop()
        self._show_selected()

    def on_table_selected(self, event: Table.Selected) -> None:
        event.stop()
        self.action_open()

    def _show_failure(self, error: TextclfError) -> None:
        self._show_message(why_not(error))

    def _show_message(self, message: Content) -> None:
        self._found, self.table.empty = None, message
        self.table.show(0, lambda row: ())
        self._show_selected()

    def _show_found(self, listed: tuple[Found, Indices]) -> None:
        assert self._shown
        (source, wanted), (found, copies) = self._shown, listed
        self._found, self._copies = found, copies
        multilabel, names = found.review.decision.problem.task == "multilabel", widest(found.review.labels)
        width = min(max(names, 9), max(self.size.width // 5, 9))
        if wanted.cell:
            between = []
        elif multilabel:
            between = [Column("mistake", width + 7, "left")]
        else:
            between = [Column("true", width, "left"), Column("predicted", width, "left")]
        most = int(copies.max(initial=1))
        counts = [Column("rows", max(len(f"×{most:,}"), 4))] if most > 1 else []
        self.table.columns = [Column("sure", 6), *between, *counts, Column("text", 10, "left", most=1000)]

        def cells(place: int) -> list[Cell]:
            row = found[place]
            labels = [] if wanted.cell else _labels(row, source.colour)
            times = [plain(f"×{copies[place]:,}" if copies[place] > 1 else "", "bold")] if counts else []
            return [percent(row.confidence), *labels, *times, lambda width: plain(row.text[: 2 * width])]

        self.table.empty = hinted("There are no such rows.", BACK)
        self.table.show(len(found), cells)
        self.table.move_to(0)
        self.refresh_bindings()
        self._show_selected()

    def _show_selected(self) -> None:
        row, title = self.selected, plain("Text")
        if row and self._shown:
            source, wanted = self._shown
            right = wanted.cell is not None and len(set(wanted.cell)) == 1
            place = _place(self._copies, self.table.cursor)
            order = "least sure first" if right else "most confident mistake first"
            set_titles(self.table, wanted.title(source.colour), plain(f"{place} · {order}"))
            true, given = (named(labels, source.colour) for labels in (row.true, row.predicted))
            title = Content.assemble(
                ("true ", "not bold $muted"), true, (" · predicted ", "not bold $muted"), given
            )
        cut = row is not None and len(row.text) > MOST_CHARACTERS
        set_titles(self._whole, title, plain(f"the first {MOST_CHARACTERS:,} characters" * cut))
        self._whole.content_shown = plain(row.text[:MOST_CHARACTERS] if row else "", multiline=True)
        self._whole.renew()
        self._whole.scroll_home(animate=False)


def _place(copies: Indices, line: int) -> str:
    """In rows, not lines, so that the total is that of the cell."""
    before = copies[:line].sum()
    last = f"–{before + copies[line]:,}" if copies[line] > 1 else ""
    return f"{before + 1:,}{last} of {copies.sum():,}"


def _labels(row: JudgedRow, colour: Colour) -> list[Content]:
    if row.about is None:
        return [named(row.true, colour), named(row.predicted, colour)]
    return [plain("missed " if row.about in row.true else "false  ", "$muted") + named(row.about, colour)]
