"""Reading rows to predict: every row, every column, a batch at a time."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import pyarrow as pa

from textclf.cancelling import Cancelled
from textclf.data.arrays import scalar
from textclf.data.columns import choose_columns
from textclf.data.formats.columnar import column_as_cells
from textclf.data.formats.table import Batch, Table
from textclf.data.inputs import Input
from textclf.data.job import Job, explained
from textclf.data.locating import locate
from textclf.data.reading import Reading
from textclf.data.source import Source

_BATCH_ROWS = 4096


@dataclass(frozen=True)
class RowBatch:
    texts: list[str]  # "" for a row with no text.
    table: Any  # A pyarrow Table of the input's columns, with one schema for the whole stream.
    notices: tuple[str, ...] = ()  # Those that arose since the batch before.


def stream_rows(
    source: Source, *, like: Reading | None = None, cancelled: Cancelled = None
) -> Iterator[RowBatch]:
    """One row for each data row, in order. An input with no rows gives one empty batch."""
    with ExitStack() as cleanup, explained(f"Cannot read {', '.join(source.data)}"):
        job = Job(source.options, cleanup, like, cancelled, for_prediction=True)
        inputs = locate(source, job)
        schema = _shared_schema(inputs, job) if len(inputs) > 1 else None
        held, told = None, 0
        for texts, rows in chain.from_iterable(_rows(found, job) for found in inputs):
            if held:
                yield replace(held, notices=tuple(job.notices[told:]))
                told = len(job.notices)
            held = RowBatch(texts, rows if schema is None else _conformed(rows, schema))
        if held:  # Held back so that it can carry the notices that only the end of the file brings.
            yield replace(held, notices=tuple(job.notices[told:]))


def _rows(found: Input, job: Job) -> Iterator[tuple[list[str], Any]]:
    table = found.open(job)
    first = next(table.batches)
    reading = choose_columns(table, first, wants_label=False)
    for batch in chain([first], table.batches):
        texts, rows = _with_columns(batch, reading.text).text(reading.text), _as_given(batch)
        for start in range(0, len(batch) or batch is first, _BATCH_ROWS):
            yield texts[start : start + _BATCH_ROWS].to_pylist(), rows.slice(start, _BATCH_ROWS)
    _note_faults(table)


def _with_columns(batch: Batch, needed: tuple[str, ...]) -> Batch:
    """A batch of JSON has only the keys that its own rows use."""
    missing = [name for name in needed if name not in batch.cells]
    return replace(batch, cells=batch.cells | {name: pa.repeat(scalar(""), len(batch)) for name in missing})


def _as_given(batch: Batch) -> Any:
    return pa.table(batch.cells) if batch.original is None else batch.original


def _note_faults(table: Table) -> None:
    if table.faults:
        table.repairs["that could not be read, left blank"] = list(table.faults)
    for reason, lines in table.dropped.items():
        table.repairs[f"left out because {reason}"] = lines
    for notice in table.repair_notices():
        table.job.note(notice)


def _shared_schema(inputs: list[Input], job: Job) -> Any:
    """Every column of any input, as text where their types differ."""
    types: dict[str, Any] = {}
    for found in inputs:
        with ExitStack() as cleanup:
            table = found.open(replace(job, cleanup=cleanup, notices=[]))
            for field in _as_given(next(table.batches)).schema:
                agrees = types.get(field.name, field.type) == field.type
                types[field.name] = field.type if agrees else pa.large_string()
    return pa.schema(types.items())


def _conformed(rows: Any, schema: Any) -> Any:
    def column(field: Any) -> Any:
        if field.name not in rows.column_names:
            return pa.nulls(len(rows), field.type)
        return rows[field.name] if rows[field.name].type == field.type else column_as_cells(rows[field.name])

    return pa.table([column(field) for field in schema], schema=schema)
