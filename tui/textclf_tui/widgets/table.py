"""A table with a row cursor. It asks for cells only as they come into view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Size
from textual.message import Message

from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.text import Align, centred, fitted, plain

Cell = str | Content | Callable[[int], Content]  # A function is given the column's width.
GAP = 2


@dataclass(frozen=True)
class Column:
    title: str
    width: int  # The least that it needs.
    align: Align = "right"
    most: int = 0  # It shares spare room with the others until it is this wide.
    optional: int = 0  # Where room is short, the column with the highest number goes first.


class Table(LineView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "jump(0)", show=False),
        Binding("end", "jump(-1)", show=False),
    ]

    @dataclass
    class Highlighted(Message):
        """The user has moved the cursor."""

        row: int

    @dataclass
    class Selected(Message):
        """A click on the row that the cursor is on. Enter is left to whoever can name it in the key bar."""

        row: int

    def __init__(
        self,
        columns: Sequence[Column] = (),
        *,
        empty: Content | None = None,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.columns, self.empty = columns, empty or Content()
        self.count = self.cursor = 0
        self._cells: Callable[[int], Sequence[Cell]] = lambda row: ()

    def show(self, count: int, cells: Callable[[int], Sequence[Cell]]) -> None:
        self.count, self._cells = count, cells
        self.cursor = max(min(self.cursor, count - 1), 0)
        self.redraw()

    def is_heading(self, row: int) -> bool:
        """The cursor passes over such rows."""
        return False

    def move_to(self, row: int) -> None:
        """Scrolls before it draws, so that a new page is painted once."""
        self.cursor = max(min(row, self.count - 1), 0)
        self._reveal_cursor()
        self.redraw()

    def on_resize(self) -> None:
        self._reveal_cursor()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or offset.y < self._header_height:
            return
        row = self.scroll_offset.y + offset.y - self._header_height
        if row == self.cursor:
            self.action_select()
        elif row < self.count and not self.is_heading(row):
            self.action_jump(row)

    def action_move(self, rows: int) -> None:
        row = self.cursor + rows
        while 0 < row < self.count - 1 and self.is_heading(row):
            row += 1 if rows > 0 else -1
        self.action_jump(max(row, 0))

    def action_page(self, direction: int) -> None:
        self.action_move(direction * self._page_height)

    def action_jump(self, row: int) -> None:
        if self.count:
            self.move_to(self.count - 1 if row < 0 else row)
            self.post_message(self.Highlighted(self.cursor))

    def action_select(self) -> None:
        if self.count:
            self.post_message(self.Selected(self.cursor))

    def extent(self) -> Size:
        return Size(0, self.count + self._header_height)

    def draw(self, width: int, height: int) -> list[Content]:
        if not self.count:
            return centred(self.empty, width, height)
        widths = self._widths(width - 1)
        titles = [plain(column.title, "$muted") for column in self.columns]
        lines = [self._line(titles, widths).pad_left(1)] * self._header_height
        top = self.scroll_offset.y
        for row in range(top, min(top + self._page_height, self.count)):
            line = self._line(self._cells(row), widths)
            if row == self.cursor:
                line = fitted(plain("▌", "$primary" if self.has_focus else "$muted") + line, width)
                lines.append(line.stylize_before("on $cursor" if self.has_focus else "on $surface"))
            else:
                lines.append(line.pad_left(1))
        return lines

    @property
    def _header_height(self) -> int:
        return int(any(column.title for column in self.columns))

    @property
    def _page_height(self) -> int:
        return max(self.size.height - self._header_height, 1)

    def _reveal_cursor(self) -> None:
        if self.size.height:
            self.virtual_size = self.extent()
            top = min(max(self.scroll_offset.y, self.cursor + 1 - self._page_height), self.cursor)
            self.scroll_to(y=top, animate=False, immediate=True, force=True)

    def _widths(self, room: int) -> dict[int, int]:
        """By position, for the columns that fit."""
        widths = {index: column.width for index, column in enumerate(self.columns)}

        def spare() -> int:
            return room - sum(widths.values()) - GAP * (len(widths) - 1)

        for index in sorted(widths, key=lambda index: -self.columns[index].optional):
            if spare() < 0 and self.columns[index].optional:
                del widths[index]
        growing = [index for index in widths if self.columns[index].most > widths[index]]
        growing.sort(key=lambda index: self.columns[index].most - widths[index])
        for done, index in enumerate(growing):
            share = max(spare(), 0) // (len(growing) - done)
            widths[index] = min(widths[index] + share, self.columns[index].most)
        return widths

    def _line(self, cells: Sequence[Cell], widths: dict[int, int]) -> Content:
        parts = []
        for index, width in widths.items():
            cell = cells[index]
            content = (
                plain(cell) if isinstance(cell, str) else cell if isinstance(cell, Content) else cell(width)
            )
            parts.append(fitted(content, width, self.columns[index].align))
        return Content(" " * GAP).join(parts)
