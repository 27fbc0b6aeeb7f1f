"""The grammar of delimited text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pyarrow.compute as pc

from textclf.data.arrays import strings

_QUOTED = {
    "double": rb'"([^"]*+(?>(?:""[^"]*+)*))"',
    "single": rb"'([^']*+(?>(?:''[^']*+)*))'",
    "backslash": rb'"([^"\\]*+(?>(?:\\.[^"\\]*+)*))"',
}
NOTHING = re.compile(b"")
_LINE_END = re.compile(rb"\r*\n")


class Record(NamedTuple):
    cells: list[str]
    end: int
    quoted: int = 0  # Cells that were properly quoted.
    misquoted: bool = False  # A cell opens with a quote and does not close as it should.


@dataclass(frozen=True)
class Dialect:
    delimiter: str | None  # None in a file of one column.
    quoting: str = "double"
    # What whole rows look like, to tell them from the lines of a quoted cell.
    width: int = 0
    labels: tuple[str, ...] = ()

    def record(self, block: bytes, start: int, last_block: bool = True) -> Record | None:
        """The record at `start`, or None if a quoted cell runs on into the next block."""
        cells: list[str] = []
        quoted, misquoted, at = 0, False, start
        while True:
            if self.quoting != "none" and self._opening.match(block, at):
                found = self._quoted.match(block, at)
                if not found and not last_block and not self._closed.match(block, at):
                    return None
                if found and not self._swallows_rows(found[1]):
                    quoted += 1
                else:
                    misquoted, found = True, self._loosely_quoted.match(block, at)
                cell = self._unescape(found[1]) if found else None
            else:
                found = cell = None
            if found is None or cell is None:
                # After a first word and a space comes the text, spaces and all.
                found = (self._rest if cells and self.delimiter == " " else self._bare).match(block, at)
                assert found
                cell = found[0].rstrip(b"\r")
            cells.append(cell.decode())
            if line_end := _LINE_END.match(block, found.end()):
                return Record(cells, line_end.end(), quoted, misquoted)
            at = found.end() + len(self._separator)

    def records(self, block: bytes, last_block: bool = True) -> Iterator[Record]:
        at = 0
        while at < len(block) and (record := self.record(block, at, last_block)):
            yield record
            at = record.end

    @cached_property
    def standard_delimiter(self) -> str:
        """The delimiter of the standard CSV that pyarrow is handed."""
        usable = len(self._separator) == 1 and self.delimiter != " "
        return self.delimiter if usable and self.delimiter else "\x1f"

    def standard_run(self, width: int) -> re.Pattern[bytes]:
        """Matches a run of records that are standard CSV of this width already, and so need no repair."""
        if self.delimiter not in (None, self.standard_delimiter):
            return NOTHING
        delimiter = re.escape(self.standard_delimiter.encode())
        cell = rb"(?! *+[%s])[^%s\r\n]*+" % (b"\"'" if self.quoting == "single" else b'"', delimiter)
        if self.quoting == "double":
            cell = rb'(?>"[^"]*+(?:""[^"]*+)*"|%s)' % cell
        return re.compile(rb"(?>(?:(?![\r\n])%s(?:%s%s){%d}\r*+\n)*)" % (cell, delimiter, cell, width - 1))

    def standard_record(self, cells: list[str]) -> bytes:
        quoted = ('"' + cell.replace('"', '""') + '"' for cell in cells)
        return (self.standard_delimiter.join(quoted) + "\n").encode()

    @cached_property
    def swallowing(self) -> str | None:
        """A pattern for cells in which every line break has a delimited label beside it."""
        if not (self.delimiter and self.labels):
            return None
        delimiter = re.escape(self.delimiter)
        label = f"(?:{'|'.join(map(re.escape, self.labels))})"
        before = rf"(?:[^\n]*{delimiter}{label}(?:{delimiter}[^\n]*|\r)?\n)+[^\n]*"
        after = rf"[^\n]*(?:\n(?:[^\n]*{delimiter})?{label}{delimiter}[^\n]*)+"
        return f"^(?:{before}|{after})$"

    def _swallows_rows(self, cell: bytes) -> bool:
        """Whether this is no cell but whole rows, which two stray quotes happen to enclose."""
        if b"\n" not in cell or self._quote in cell or not self.swallowing:
            return False
        first, *middle, last = (line.count(self._separator) for line in cell.split(b"\n"))
        if any(count != self.width - 1 for count in (first + last, *middle)):
            return False
        return bool(pc.match_substring_regex(strings([cell.decode()]), self.swallowing)[0].as_py())

    def _unescape(self, cell: bytes) -> bytes:
        if self.quoting == "backslash":
            return re.sub(rb'\\(["\\])', rb"\1", cell)
        return cell.replace(self._quote * 2, self._quote)

    @cached_property
    def _separator(self) -> bytes:
        return (self.delimiter or "").encode()

    @cached_property
    def _quote(self) -> bytes:
        return b"'" if self.quoting == "single" else b'"'

    @cached_property
    def _cell_end(self) -> bytes:
        return rb" *?(?=%s|\r*\n)" % (re.escape(self._separator) or b"\n")

    @cached_property
    def _opening(self) -> re.Pattern[bytes]:
        return re.compile(b" *+" + self._quote)

    @cached_property
    def _closed(self) -> re.Pattern[bytes]:
        return re.compile(b" *+" + _QUOTED[self.quoting], re.DOTALL)

    @cached_property
    def _quoted(self) -> re.Pattern[bytes]:
        return re.compile(self._closed.pattern + self._cell_end, re.DOTALL)

    @cached_property
    def _loosely_quoted(self) -> re.Pattern[bytes]:
        """A cell in quotes whose inner quotes were not escaped."""
        return re.compile(b" *+%s(.*?)%s%s" % (self._quote, self._quote, self._cell_end))

    @cached_property
    def _bare(self) -> re.Pattern[bytes]:
        separator = re.escape(self._separator)
        single_byte = len(self._separator) <= 1
        return re.compile(rb"[^%s\n]*" % separator if single_byte else rb".*?(?=%s|\n)" % separator)

    @cached_property
    def _rest(self) -> re.Pattern[bytes]:
        return re.compile(rb".*")
