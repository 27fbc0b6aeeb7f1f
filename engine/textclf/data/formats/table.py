"""What every format is read into before any column has a meaning: batches of cells, as strings."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textclf.data.arrays import Indices, Mask, Strings, keep, scalar, strings, to_arrow, to_numpy
from textclf.data.job import Job
from textclf.data.reading import Reading
from textclf.errors import DataError
from textclf.phrases import clip, counted, places

BATCH_ROWS = 8192


@dataclass(frozen=True)
class Batch:
    cells: dict[str, Strings]  # Large strings. Lists are JSON text, and a missing value is null.
    lines: Indices
    original: Any = None  # The same rows as a pyarrow Table with their own types, where those differ.

    def __len__(self) -> int:
        return len(self.lines)

    def has_content(self, column: str) -> Mask:
        return to_numpy(pc.match_substring_regex(self.cells[column], r"\S"))

    def text(self, columns: Sequence[str]) -> Strings:
        """The columns' cells, trimmed and joined by a space."""
        pieces = pa.table([self.cells[name] for name in columns], list(columns)).to_batches()
        return pa.chunked_array([_joined(piece.columns) for piece in pieces], pa.large_string())

    def keep(self, mask: Mask) -> "Batch":
        cells = {name: keep(column, mask) for name, column in self.cells.items()}
        original = None if self.original is None else self.original.filter(to_arrow(mask))
        return Batch(cells, self.lines[mask], original)

    @staticmethod
    def join(batches: Sequence["Batch"]) -> "Batch":
        """One batch with every column of any of them, without copying cells."""
        cells = {}
        for name in dict.fromkeys(name for batch in batches for name in batch.cells):
            pieces = [batch.cells.get(name, pa.nulls(len(batch), pa.large_string())) for batch in batches]
            flat = [chunk for piece in pieces for chunk in getattr(piece, "chunks", [piece])]
            cells[name] = pa.chunked_array(flat, pa.large_string())
        return Batch(cells, np.concatenate([batch.lines for batch in batches]))


@dataclass
class Table:
    """One file being read. A reader fills in `reading` at once, and the rest as `batches` is consumed."""

    name: str
    job: Job
    reading: Reading
    unit: str = "line"
    batches: Iterator[Batch] = field(default_factory=lambda: iter(()))
    faults: dict[int, str] = field(default_factory=dict)  # Why the row at a line was read as an empty one.
    dropped: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # Not rows at all.
    repairs: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    cut_short: bool = False  # The reader itself stopped early, for a preview.

    def malformed(self, line: int, reason: str, detail: str, advice: str) -> None:
        """Stop at a row that cannot be read, unless the user asked for such rows to be skipped."""
        if self.job.options.bad_rows != "skip":
            raise DataError(
                f"Cannot read {self.name}",
                f"{self.unit} {line} {detail}",
                f"{advice}, or skip such rows with --bad-rows skip.",
            )
        self.faults[line] = reason

    def repair_notices(self) -> list[str]:
        return [
            f"{self.name}: {counted(len(lines), 'row')} {what} ({places(self.unit, lines)})."
            for what, lines in self.repairs.items()
            if lines
        ]


def _joined(columns: list[Strings]) -> Strings:
    first, *others = (_trimmed(_unlisted(pc.coalesce(column, scalar("")))) for column in columns)
    return _trimmed(pc.binary_join_element_wise(first, *others, scalar(" "))) if others else first


def _unlisted(column: Strings) -> Strings:
    """A text given as a list of tokens or sentences, joined by spaces."""
    if not pc.any(pc.starts_with(column, '["')).as_py():
        return column

    def joined(cell: str) -> str:
        try:
            return " ".join(json.loads(cell)) if cell.startswith('["') else cell
        except (ValueError, TypeError, RecursionError):
            return cell

    return strings([joined(cell) for cell in column.to_pylist()])


def _trimmed(column: Strings) -> Strings:
    """The column itself where nothing changes, so that a large file is not held twice."""
    trimmed = pc.utf8_trim_whitespace(column)
    return column if trimmed.equals(column) else trimmed


def numbered(first: int, count: int) -> Indices:
    return np.arange(first, first + count)


def as_cells(values: Sequence[Any]) -> Strings:
    """Python values as a column of cells."""
    column = strings([value if type(value) is str else _as_text(value) for value in values])
    present = np.array([value is not None and value == value for value in values], bool)  # NaN is missing.
    if present.all():
        return column
    return pa.Array.from_buffers(
        column.type, len(column), [to_arrow(present).buffers()[1], *column.buffers()[1:]]
    )


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def excerpt(line: str) -> str:
    return repr(clip(line.strip(), 70))
