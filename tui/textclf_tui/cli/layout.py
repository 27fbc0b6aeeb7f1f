"""Fitting prose and tables to a terminal's width. With no width, as on a pipe, nothing is cut or wrapped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import click
from rich.cells import cell_len, chop_cells, set_cell_size

from textclf_tui.display import shown

GAP, INDENT = "  ", "    "
LEAST_NAME_WIDTH = 12
WIDEST_BESIDE_TEXT = 24
LEAST_TEXT_WIDTH = 28


def cut(text: str, cells: int | None) -> str:
    """Users' text, no wider than that in a terminal."""
    if cells is None:
        return shown(text)
    text = shown(text[: 4 * cells])  # Combining marks take no room.
    return text if cell_len(text) <= cells else set_cell_size(text, cells - 1) + "…"


def wrapped(text: str, width: int, *, hang: str = "", at: str = " ") -> list[str]:
    """A word that no line could hold, such as a path, stays whole so that it can be copied."""
    words = text.lstrip(" ")
    indent = text[: len(text) - len(words)]
    first, *rest = words.split(at)
    lines, used = [indent + first], _size(indent + first)
    for word in rest:
        size, start = _size(word), len(indent + hang)
        if word and used + len(at) + size > width and start + size <= width:
            lines[-1] = lines[-1].rstrip(" ")
            lines.append(indent + hang + word)
            used = start + size
        else:
            lines[-1] += at + word
            used += len(at) + size
    return lines


@dataclass
class _Column:
    cells: list[str]  # Its heading first.
    is_text: bool
    width: int

    def lines(self, row: int) -> list[str]:
        cell = self.cells[row]
        if cell_len(cell) <= self.width:
            return [cell]
        return [part for line in wrapped(cell, self.width) for part in chop_cells(line, self.width)]

    def aligned(self, line: str) -> str:
        padding = " " * (self.width - cell_len(line))
        return line + padding if self.is_text else padding + line


class Table:
    """The first `text_columns` are aligned left and the rest, which hold numbers, right.

    One that is too wide loses its `optional` columns, in that order. Then its text columns wrap, but a last
    column of `excerpts` is cut. If that is not enough, a last text goes below its row, and numbers go on in a
    second block.
    """

    def __init__(
        self,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        width: int | None,
        text_columns: int = 1,
        optional: Sequence[str] = (),
        excerpts: bool = False,
    ) -> None:
        self._width, self._excerpts, self._rows = width, excerpts, len(rows) + 1
        self._columns = []
        for place, given in enumerate(zip(header, *rows, strict=True)):
            cells = [cut(cell, width if excerpts and place == len(header) - 1 else None) for cell in given]
            self._columns.append(_Column(cells, place < text_columns, max(map(cell_len, cells))))
        self.left_out: list[str] = []
        self._below: _Column | None = None
        if width is not None:
            self._fit(width, optional)

    def lines(self) -> Iterator[tuple[str, bool]]:
        """Each with whether it is a heading."""
        for number, block in enumerate(self._blocks()):
            if number:
                yield "", False
            for row in range(self._rows):
                for parts in zip_longest(*(column.lines(row) for column in block), fillvalue=""):
                    last = parts[-1] if block[-1].is_text else block[-1].aligned(parts[-1])
                    yield GAP.join([*map(_Column.aligned, block[:-1], parts), last]).rstrip(), not row
                if self._below and row and self._below.cells[row]:
                    yield from ((INDENT + line, False) for line in self._below.lines(row))

    def _fit(self, width: int, optional: Sequence[str]) -> None:
        columns = self._columns
        for heading in optional:
            if _span(columns) > width and (found := [each for each in columns if each.cells[0] == heading]):
                columns.remove(found[-1])
                self.left_out.insert(0, heading)
        last = columns[-1]
        if last.is_text and len(columns) > 1:
            least = min(last.width, LEAST_TEXT_WIDTH)
            if self._excerpts and _span(columns[:-1]) + len(GAP) + least > width:
                for column in columns[:-1]:
                    column.width = min(column.width, WIDEST_BESIDE_TEXT)
            if (room := width - _span(columns[:-1]) - len(GAP)) >= least:
                last.width = min(last.width, room)
            elif last.width > LEAST_TEXT_WIDTH or self._excerpts:
                self._below, last.width = columns.pop(), max(width - len(INDENT), LEAST_NAME_WIDTH)
        if self._excerpts:
            last.cells = [cut(cell, last.width) for cell in last.cells]
        names = [column for column in columns if column.is_text]
        while _span(columns) > width and (widest := max(names, key=_width_of)).width > LEAST_NAME_WIDTH:
            widest.width -= 1

    def _blocks(self) -> list[list[_Column]]:
        """Each begins with the first column, which names the rows."""
        blocks = [self._columns[:2]]
        for column in self._columns[2:]:
            if self._width is not None and _span([*blocks[-1], column]) > self._width:
                blocks.append(self._columns[:1])
            blocks[-1].append(column)
        return blocks


def _size(word: str) -> int:
    return cell_len(click.unstyle(word))


def _width_of(column: _Column) -> int:
    return column.width


def _span(columns: Sequence[_Column]) -> int:
    return sum(map(_width_of, columns)) + len(GAP) * (len(columns) - 1)
