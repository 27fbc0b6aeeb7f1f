"""JSON and JSON Lines, parsed by Python: a column may hold a number in one row and a word in the next."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from textclf.data import limits, names
from textclf.data.decoding import Text, numbered_lines
from textclf.data.formats.json_shapes import records_of
from textclf.data.formats.table import BATCH_ROWS, Batch, Table, as_cells, excerpt
from textclf.data.job import Job
from textclf.data.reading import Reading
from textclf.errors import DataError

Numbered = Iterator[tuple[int, dict[str, Any]]]
_DECODER = json.JSONDecoder(strict=False)
_REMARK = re.compile(r"\s*(?://|#|```)")
_BETWEEN_VALUES = re.compile(r"(?:[\s,\x1e]+|(?://|#|```).*)*")
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*[\]}])')
_DOCUMENT_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\[\s*"')
_PLAIN_TYPES = {
    frozenset({str}): pa.large_string(),
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset(): pa.large_string(),
}


def json_format(head: bytes, suffix: str) -> str | None:
    """'json', 'jsonl', or None if the file is neither."""
    text = head.decode(errors="ignore")
    lines = [line for line in text.split("\n", 50)[:50] if line.strip() and not _REMARK.match(line)]
    by_suffix = suffix in (".json", ".jsonl", ".ndjson")
    values = [_parse_line(line) for line in lines[:10]]
    rows = [value for value in values if _is_row(value) or (by_suffix and type(value) is str)]
    opens_an_array = bool(lines) and values[0] is None and lines[0].lstrip().startswith("[")
    opens_an_object = bool(lines) and values[0] is None and lines[0].rstrip().endswith(("{", "["))
    if len(lines) > 1 and len(rows) >= len(values) / 2 and not (opens_an_array or opens_an_object):
        return "jsonl"
    return "json" if by_suffix or _DOCUMENT_START.match("\n".join(lines[:4])) else None


def _is_row(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and not (value and type(value[0]) is dict))


def _parse_line(line: str) -> Any:
    line = line.strip().removesuffix(",")
    try:
        return _DECODER.decode(line)
    except (ValueError, RecursionError):
        with suppress(ValueError, RecursionError):
            return _DECODER.decode(_without_trailing_commas(line)) if line.endswith(("}", "]")) else None
    return None


def _without_trailing_commas(content: str) -> str:
    return _TRAILING_COMMA.sub(lambda found: found[1] or " ", content)


def read_json(reopen: Callable[[], Text], text: Text, kind: str, job: Job) -> Table:
    table = Table(text.name, job, Reading(format=kind), unit="line" if kind == "jsonl" else "record")
    read = _line_records if kind == "jsonl" else _document_records

    def batches() -> Iterator[Batch]:
        # A key may first appear on the last line, and what is written out needs its columns at the start.
        types = _column_types(read(reopen(), replace(table))) if job.for_prediction else None
        records = read(text, table)
        while some := list(islice(records, min(job.preview_rows or BATCH_ROWS, BATCH_ROWS))):
            job.checkpoint()
            lines, rows = zip(*some, strict=True)
            yield Batch(_cells(rows), np.array(lines), None if types is None else _original(rows, types))

    table.batches = batches()
    return table


def _line_records(text: Text, table: Table) -> Numbered:
    for first, lines in numbered_lines(text.line_blocks(), text.first_line):
        for number, line in enumerate(lines, first):
            value = _parse_line(line)
            if value is not None or line.strip() == "null":
                yield number, _as_record(value)
            elif _REMARK.match(line):
                table.dropped["it is a comment"].append(number)
            elif line.strip():
                table.malformed(number, "not valid JSON", f"is not valid JSON: {excerpt(line)}", "Correct it")
                yield number, {}


def _document_records(text: Text, table: Table) -> Numbered:
    content = text.read()
    try:
        values = list(_values(content))
    except json.JSONDecodeError:
        try:
            values = list(_values(_without_trailing_commas(content)))
        except json.JSONDecodeError as error:
            cause = f"line {error.lineno}, column {error.colno} is not valid JSON ({error.msg})"
            raise DataError(f"Cannot read {text.name}", cause, "Correct it, or set --format.") from error
    if len(values) < 3 or not all(isinstance(value, dict) for value in values):
        values = [record for value in values for record in records_of(value, text.name, table.job)]
    return enumerate(map(_as_record, values), 1)


def _values(content: str) -> Iterator[Any]:
    """One value, or several written one after another."""
    at = 0
    while (gap := _BETWEEN_VALUES.match(content, at)) and gap.end() < len(content):
        value, at = _DECODER.raw_decode(content, gap.end())
        yield value


def _as_record(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if isinstance(value, list):
        return {names.unnamed(position): cell for position, cell in enumerate(value)}
    return {} if value is None else {"text": value}


def _cells(rows: Iterable[dict[str, Any]], prefix: str = "") -> dict[str, Any]:
    """Columns of cells; the fields of nested objects become columns such as 'data.text'."""
    cells: dict[str, Any] = {}
    keys = dict.fromkeys(key for row in rows for key in row)
    limits.check_columns(len(keys), prefix.rstrip(".") or "the JSON")
    for key in keys:
        values = [row.get(key) for row in rows]
        if dict in set(map(type, values)):
            cells |= _cells([value if isinstance(value, dict) else {} for value in values], f"{prefix}{key}.")
            values = [None if isinstance(value, dict) else value for value in values]
            if all(value is None for value in values):
                continue
        cells[prefix + key] = as_cells(values)
    return cells


def _column_types(records: Numbered) -> dict[str, Any]:
    """A plain Arrow type for each key whose values all have one, and JSON text for the others."""
    seen: dict[str, set[type]] = {}
    for _, record in records:
        for key, value in record.items():
            too_large = type(value) is int and abs(value) >= 2**63
            seen.setdefault(key, set()).add(object if too_large else type(value))
    return {
        key: _PLAIN_TYPES.get(frozenset(kinds - {type(None)}), pa.json_(pa.large_string()))
        for key, kinds in seen.items()
    }


def _original(rows: Iterable[dict[str, Any]], types: dict[str, Any]) -> Any:
    columns = {}
    for key, kind in types.items():
        values = [row.get(key) for row in rows]
        if isinstance(kind, pa.JsonType):
            encoded = [None if value is None else json.dumps(value, ensure_ascii=False) for value in values]
            columns[key] = pa.ExtensionArray.from_storage(kind, as_cells(encoded))
        else:
            columns[key] = as_cells(values).cast(kind)
    return pa.table(columns)
