"""The confusion matrix. Only the cells in view are drawn, under headers that stay in place."""

from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Offset, Size
from textual.message import Message

from textclf.analysis.scores import Scores
from textclf_tui.display import percent
from textclf_tui.theme import SHADES
from textclf_tui.widgets.labels import Colour
from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.text import fitted, plain, set_titles, widest

LARGEST_CELL = Size(44, 21)
SHORTEST_NAME = 7  # A column too narrow for this much of a name is headed by its number.
TITLE = plain("Confusion") + plain(" · rows are true, columns are predicted", "not bold $muted")
SHARES_TITLE = plain("Confusion") + plain(" · share of each true row, by predicted", "not bold $muted")


@dataclass(frozen=True)
class Grid:
    margin: int  # The width of the row headers.
    cell: Size
    columns: int  # In view.
    rows: int
    numbered: bool


class ConfusionMatrix(LineView, can_focus=True):
    """It scrolls by whole cells: `scroll_offset` is the first column and the first row in view."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "enter", "select", "Rows", tooltip="List the rows of this cell, most confident mistake first"
        ),
        Binding("left,h", "move(-1, 0)", show=False),
        Binding("right,l", "move(1, 0)", show=False),
        Binding("up,k", "move(0, -1)", show=False),
        Binding("down,j", "move(0, 1)", show=False),
        Binding("pageup", "page(-1)", "Page", tooltip="Go a page along the diagonal", show=False),
        Binding("pagedown", "page(1)", "Page", tooltip="Go a page along the diagonal", show=False),
        Binding("home", "page(-100000)", show=False),
        Binding("end", "page(100000)", show=False),
    ]

    @dataclass
    class Highlighted(Message):
        true: int
        predicted: int

    class Selected(Message):
        """Enter, or a click on the cell that the cursor is on."""

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.cursor = Offset(0, 0)  # Predicted, true.
        self.shares = False  # Of the row, in place of counts.
        self._labels: list[str] = []
        self._scores: Scores | None = None

    def show(self, scores: Scores, colour: Colour) -> None:
        if scores is self._scores:
            return
        if list(scores.per_class) != self._labels:
            self.cursor = Offset(0, 0)
        self._scores, self._colour, self._labels = scores, colour, list(scores.per_class)
        self._support = [each.support for each in scores.per_class.values()]
        self._counts = {(true, predicted): rows for true, predicted, rows in scores.confusion}
        self._name_width = widest(self._labels)
        self._count_width = len(f"{max(self._counts.values(), default=0):,}")
        self.move_to(self.cursor)

    @property
    def pair(self) -> tuple[str, str]:
        """The cursor's true and predicted class."""
        return self._labels[self.cursor.y], self._labels[self.cursor.x]

    def move_to_pair(self, true: str, predicted: str) -> None:
        self.move_to(Offset(self._labels.index(predicted), self._labels.index(true)))

    def toggle_shares(self) -> None:
        self.shares = not self.shares
        self.move_to(self.cursor)

    def move_to(self, cell: Offset) -> None:
        self.cursor = cell.clamp(len(self._labels), len(self._labels))
        set_titles(self, SHARES_TITLE if self.shares else TITLE, self._caption())
        self.redraw()
        grid, (x, y), (left, top) = self._grid(), self.cursor, self.scroll_offset
        left, top = min(max(left, x + 1 - grid.columns), x), min(max(top, y + 1 - grid.rows), y)
        self.scroll_to(left, top, animate=False, force=True)

    def on_mount(self) -> None:
        # A scroll bar takes its line after the last resize, and may cover the cursor.
        for bar in ("show_horizontal_scrollbar", "show_vertical_scrollbar"):
            self.watch(self, bar, self._scroll_bar_changed, init=False)

    def _scroll_bar_changed(self) -> None:
        self.call_after_refresh(self.on_resize)

    def on_resize(self) -> None:
        if self._labels:
            self.move_to(self.cursor)

    def on_click(self, event: events.Click) -> None:
        offset, grid = event.get_content_offset(self), self._grid()
        if offset and offset.y > 0 and offset.x >= grid.margin:
            cell = Offset((offset.x - grid.margin) // grid.cell.width, (offset.y - 1) // grid.cell.height)
            if self.scroll_offset + cell == self.cursor:
                self.action_select()
            else:
                self._go(self.scroll_offset + cell)

    def action_select(self) -> None:
        self.post_message(self.Selected())

    def action_move(self, columns: int, rows: int) -> None:
        self._go(self.cursor + Offset(columns, rows))

    def action_page(self, pages: int) -> None:
        row = self.cursor.y + pages * self._grid().rows
        self._go(Offset(row, row))

    def extent(self) -> Size:
        if not self._labels:
            return Size(0, 0)
        grid, (width, height) = self._grid(), self.scrollable_content_region.size
        hidden = Size(len(self._labels) - grid.columns, len(self._labels) - grid.rows)
        return Size(hidden.width and width + hidden.width, hidden.height and height + hidden.height)

    def draw(self, width: int, height: int) -> list[Content]:
        if not self._labels:
            return []
        grid, (left, top), count = self._grid(), self.scroll_offset, len(self._labels)
        columns = range(left, min(left + grid.columns, count))
        lines = [Content.assemble(" " * grid.margin, *(self._column_header(x, grid) for x in columns))]
        for true in range(top, min(top + grid.rows, count)):
            cells = [self._cell(true, predicted, grid.cell) for predicted in columns]
            for line in range(grid.cell.height):
                middle = line == _middle(grid.cell)
                header = self._row_header(true, grid) if middle else " " * grid.margin
                lines.append(Content.assemble(header, *(cell[line] for cell in cells)))
        return lines

    def _go(self, cell: Offset) -> None:
        self.move_to(cell)
        self.post_message(self.Highlighted(self.cursor.y, self.cursor.x))

    def _grid(self) -> Grid:
        (width, height), count = self.scrollable_content_region.size, len(self._labels)
        digits = len(str(count))
        margin = min(self._name_width + 1, max(width // 4, 14))
        numbered = (width - margin) // count <= min(self._name_width, SHORTEST_NAME)
        margin += (digits + 1) * numbered
        least = max((len("100%") if self.shares else self._count_width) + 2, digits + 1, 4)
        cell_width = min(max((width - margin) // count, least), LARGEST_CELL.width)
        cell_height = max(min((height - 1) // count, LARGEST_CELL.height, cell_width // 2), 1)
        columns, rows = (width - margin) // cell_width, (height - 1) // cell_height
        cell = Size(cell_width, cell_height)
        return Grid(margin, cell, min(max(columns, 1), count), min(max(rows, 1), count), numbered)

    def _header(self, index: int, text: str, chosen: bool) -> Content:
        return plain(text, self._colour(self._labels[index]) + " bold underline" * chosen)

    def _column_header(self, index: int, grid: Grid) -> Content:
        name = self._header(
            index, str(index + 1) if grid.numbered else self._labels[index], index == self.cursor.x
        )
        name, gap = name.truncate(grid.cell.width - 1, ellipsis=True), _gap(grid.cell)
        return fitted(fitted(name, max(grid.cell.width - gap, name.cell_length), "center"), grid.cell.width)

    def _row_header(self, index: int, grid: Grid) -> Content:
        name = self._header(index, self._labels[index], index == self.cursor.y)
        if not grid.numbered:
            return fitted(name, grid.margin - 1, "right").pad_right(1)
        number = plain(f"{index + 1:>{len(str(len(self._labels)))}} ", "$muted")
        return fitted(number + name, grid.margin - 1).pad_right(1)

    def _cell(self, true: int, predicted: int, size: Size) -> list[Content]:
        count = self._counts.get((true, predicted), 0)
        share = count / max(self._support[true], 1)
        text, second = (
            (_whole_percent(share), f"{count:,}") if self.shares else (f"{count:,}", percent(share))
        )
        text = text if count else "·"
        texts, middle = [""] * size.height, _middle(size)
        texts[middle] = f"[{text}]" if self.cursor == (predicted, true) else text
        if count and size.height >= 2:
            texts[middle + 1] = second
        style = _shade(share, right=true == predicted)
        gap = _gap(size)
        lines = [
            Content.styled(text.center(size.width - gap), f"bold {style}" if count and y == middle else style)
            for y, text in enumerate(texts)
        ]
        if gap:
            lines[-1] = Content(" " * (size.width - gap))
        return [line.pad_right(gap) for line in lines]

    def _caption(self) -> Content:
        predicted, true = self.cursor
        count, support = self._counts.get((true, predicted), 0), self._support[true]
        room = max((self.size.width - 30) // 2, 12)
        names = (plain(self._labels[i], self._colour(self._labels[i])) for i in (true, predicted))
        pair = Content(" → ").join(name.truncate(room, ellipsis=True) for name in names)
        return pair + plain(f": {count:,} of {support:,} ({percent(count / support if support else None)})")


def _whole_percent(share: float) -> str:
    """Only none and all are 0% and 100%."""
    return "<1%" if share < 0.01 else f"{share if share == 1 else min(share, 0.99):.0%}"


def _gap(cell: Size) -> int:
    """Large cells stand apart, as tiles."""
    return 2 if cell.height >= 3 else 0


def _middle(cell: Size) -> int:
    """The line of a cell that holds its count."""
    return max(cell.height - 3, 0) // 2


def _shade(share: float, right: bool) -> str:
    """Deeper with the share of the true class's rows. Small shares are spread out, since most errors are."""
    if not share:
        return "$muted on $surface"
    depth = min(int(share**0.5 * SHADES), SHADES - 1)
    name = f"{'right' if right else 'wrong'}-{depth}"
    return f"${name}-text on ${name}"
