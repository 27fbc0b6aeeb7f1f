"""Reading one table into the rows that it gives a data set."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from textclf.data import limits, names
from textclf.data.arrays import Indices, Mask, Strings, encode, keep, to_numpy
from textclf.data.columns import choose_columns
from textclf.data.dataset import Skipped, Split, hash_texts
from textclf.data.formats.table import Batch, Table
from textclf.data.inputs import Input
from textclf.data.job import Job
from textclf.data.label_cells import LabelCells, read_label_cells
from textclf.data.profile import NUMBER
from textclf.data.reading import Reading
from textclf.data.spelling import label_key
from textclf.data.times import read_times
from textclf.errors import DataError
from textclf.phrases import clip

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|合计|合計):?", re.IGNORECASE)
_RULE = re.compile(r":?[-=]{2,}:?")
_PREVIEW_EVIDENCE_ROWS = 1000


@dataclass(frozen=True)
class Part:
    table: Table
    reading: Reading
    texts: Strings
    labels: LabelCells
    lines: Indices
    row_numbers: Indices
    origin: NDArray[np.uint8]
    groups: NDArray[np.uint64] | None
    times: NDArray[np.float64] | None
    skipped: list[Skipped]


def read_part(found: Input, job: Job, first: Reading | None) -> Part:
    table = found.open(replace(job, like=first or job.like))
    batch = _read_rows(table)
    reading = choose_columns(table, batch, first, wants_label=found.label is None)
    if job.preview_rows and len(batch) > job.preview_rows:
        batch, table.cut_short = batch.keep(np.arange(len(batch)) < job.preview_rows), True

    texts = batch.text(reading.text)
    sizes = to_numpy(pc.binary_length(texts))
    if len(batch):
        limits.check_cell(int(sizes.max()), f"{table.unit} {batch.lines[sizes.argmax()]} of {table.name}")
    usable = (sizes > 0) & ~_totals_row(table, batch, reading) & ~_rule_row(table, batch)
    skipped = _skipped(table, batch, sizes == 0)
    origin = _origin(table, batch, reading, found, usable)
    if job.options.split and not (found.split_name or found.split):
        split = names.split_named(job.options.split)
        if split is None or not reading.split_column:
            raise DataError(
                "No such split", f"{table.name} has no {job.options.split!r}", "Leave out --split."
            )
        usable &= origin == split
        origin[:] = Split.TRAIN

    # The text's own cells are let go before more is copied.
    used = {*reading.label, reading.group_column, reading.time_column}
    batch = Batch({name: cells for name, cells in batch.cells.items() if name in used}, batch.lines).keep(
        usable
    )
    texts = keep(texts, usable)
    if found.label is None:
        labels = read_label_cells(table, batch, reading.label)
    else:
        labels = LabelCells([(found.label,)], np.zeros(len(batch), np.int64))
        reading = reading.model_copy(update={"label": ("file name",)})
    groups = _groups(batch, reading.group_column, texts) if reading.group_column else None
    times = read_times(table, batch, reading.time_column) if reading.time_column else None
    row_numbers = np.flatnonzero(usable) + 1
    return Part(
        table, reading, texts, labels, batch.lines, row_numbers, origin[usable], groups, times, skipped
    )


def _read_rows(table: Table) -> Batch:
    batches, rows = [], 0
    for batch in table.batches:
        batches.append(batch)
        rows += len(batch)
        if table.job.preview_rows and rows > max(table.job.preview_rows, _PREVIEW_EVIDENCE_ROWS):
            break
    return Batch.join(batches)


def _totals_row(table: Table, batch: Batch, reading: Reading) -> Mask:
    """A spreadsheet's last row that says Total beside numbers, unless its label is one that others have."""
    found = np.zeros(len(batch), bool)
    for row in reversed(range(max(0, len(batch) - 20), len(batch))):
        cells = {
            name: cell
            for name, column in batch.cells.items()
            if (cell := (column[row].as_py() or "").strip())
        }
        if not cells:
            continue
        word, *rest = cells.values()
        if len(batch.cells) > 1 and _TOTAL.fullmatch(word) and all(map(NUMBER.fullmatch, rest)):
            labels = [batch.cells[name] for name in reading.label if name in cells]
            repeated = [to_numpy(pc.equal(column, column[row])).sum() > 1 for column in labels]
            if not (repeated and all(repeated)):
                found[row] = True
                table.dropped["it is a row of totals"].append(int(batch.lines[row]))
        break
    return found


def _rule_row(table: Table, batch: Batch) -> Mask:
    """The dashes that database clients and Markdown put under a header."""
    found = np.zeros(len(batch), bool)
    cells = [
        cell for column in batch.cells.values() if len(batch) and (cell := (column[0].as_py() or "").strip())
    ]
    if len(cells) > 1 and all(map(_RULE.fullmatch, cells)):
        found[0] = True
        table.dropped["it only underlines the header"].append(int(batch.lines[0]))
    return found


def _skipped(table: Table, batch: Batch, no_text: Mask) -> list[Skipped]:
    reasons = {reason: list(lines) for reason, lines in table.dropped.items()}
    if no_text.any():
        rows = batch.keep(no_text)
        has_cells = np.any([rows.has_content(name) for name in rows.cells], axis=0)
        for line, filled in zip(rows.lines.tolist(), has_cells.tolist(), strict=True):
            reasons.setdefault(table.faults.get(line) or ("no text" if filled else "empty"), []).append(line)
    return [Skipped(reason, tuple(lines), table.name, table.unit) for reason, lines in reasons.items()]


def _origin(table: Table, batch: Batch, reading: Reading, found: Input, usable: Mask) -> NDArray[np.uint8]:
    if found.split or not reading.split_column:
        return np.full(len(batch), found.split or Split.TRAIN, np.uint8)
    values, codes = encode(batch.text([reading.split_column]))
    splits = [names.split_named(value) if value else Split.TRAIN for value in values]
    unknown = np.array([split is None for split in splits], bool)[codes] & usable
    if unknown.any():
        row = int(unknown.argmax())
        raise DataError(
            f"Cannot read the splits in {reading.split_column!r}",
            f"{table.unit} {batch.lines[row]} of {table.name} has {clip(values[codes[row]])!r}",
            "Use train, validation or test, or leave the column out with --split-column none.",
        )
    return np.array([split or Split.TRAIN for split in splits], np.uint8)[codes]


def _groups(batch: Batch, column: str, texts: Strings) -> NDArray[np.uint64]:
    """A row with no group is a group of its own."""
    values, codes = encode(batch.text([column]))
    groups = hash_texts(f"group {label_key(value)}" for value in values)[codes]
    if "" in values:
        alone = codes == values.index("")
        groups[alone] = hash_texts(keep(texts, alone))
    return groups
