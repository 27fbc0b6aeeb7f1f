"""Opening a file of any format as a Table. The content decides the format; the name only breaks ties."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from textclf.data import names
from textclf.data.arrays import strings, to_numpy
from textclf.data.decoding import Text
from textclf.data.files import File, first_bytes
from textclf.data.formats.columnar import read_columnar
from textclf.data.formats.delimited import read_delimited
from textclf.data.formats.jsons import json_format, read_json
from textclf.data.formats.lines import is_fasttext, read_fasttext, read_lines
from textclf.data.formats.table import Batch, Table, numbered
from textclf.data.formats.workbook import read_workbook
from textclf.data.job import Job, explained
from textclf.errors import DataError

_BINARY_FORMATS = {
    rb"PAR1[\x15\x00-\x08]": "parquet",
    rb"ARROW1|\xff\xff\xff\xff": "arrow",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "xlsx",
}
_UNREADABLE = {
    rb"%PDF-": "a PDF document",
    rb"SQLite format 3": "an SQLite database",
    rb"\x80[\x02-\x05]": "a Python pickle, which could run code",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"version https://git-lfs": "a Git LFS pointer, not the data (run git lfs pull)",
    rb"(?i)(\xef\xbb\xbf)?\s*(<!doctype html|<html|<\?xml)": "a web page or XML, as a failed download leaves",
}
_BINARY_SUFFIXES = {".parquet": "parquet", ".arrow": "arrow", ".feather": "arrow"}
TABLE_SUFFIXES = {
    *_BINARY_SUFFIXES,
    *(".csv", ".tsv", ".tab", ".psv", ".json", ".jsonl", ".ndjson", ".pq"),
    *(".xlsx", ".xls", ".xlsm", ".xlsb", ".ods"),
}


def open_table(file: File, job: Job) -> Table:
    """The table gives at least one batch, so that its columns are known even if it has no rows."""
    with explained(f"Cannot read {file.name}"):
        start = first_bytes(file)
        if not start:
            raise DataError(f"Cannot read {file.name}", "the file is empty", "Export or download it again.")
        kind = job.options.format or _matching(_BINARY_FORMATS, start) or _BINARY_SUFFIXES.get(file.suffix)
        text = None
        if kind in ("parquet", "arrow"):
            table = read_columnar(file, kind, job)
        elif kind == "xlsx":
            table = read_workbook(file, job)
        elif not kind and (what := _matching(_UNREADABLE, start)):
            advice = "Give CSV, JSON, Parquet, Arrow, xlsx or plain text."
            raise DataError(f"Cannot read {file.name}", f"it is {what}", advice)
        else:
            text = Text(file, job)
            table = _open_text(file, text, job)
    table.batches = _checked(table, table.batches, text)
    return table


def _matching(signatures: dict[bytes, str], start: bytes) -> str | None:
    return next((value for signature, value in signatures.items() if re.match(signature, start)), None)


def _open_text(file: File, text: Text, job: Job) -> Table:
    kind: str | None = job.options.format or ("csv" if job.options.delimiter else None)
    if not kind and text.is_binary:
        raise DataError(
            f"Cannot read {file.name}", "it is not text", "If it is, set --encoding and --format."
        )
    head = text.head.split(b"\n", job.options.skip_rows or 0)[-1]
    kind = kind or json_format(head, file.suffix) or ("fasttext" if is_fasttext(head) else "csv")
    if kind in ("json", "jsonl"):
        return read_json(lambda: Text(file, job), text, kind, job)
    if kind == "csv":
        return read_delimited(text, file.suffix, job)
    return read_fasttext(text, job) if kind == "fasttext" else read_lines(text, job)


def _checked(table: Table, batches: Iterator[Batch], text: Text | None) -> Iterator[Batch]:
    batch = None
    with explained(f"Cannot read {table.name}"):
        for batch in batches:
            if text:
                _record_encoding(table, text)
            yield _without_repeated_header(table, batch)
    if batch is None:
        yield Batch({name: strings([]) for name in table.reading.columns}, numbered(1, 0))


def _record_encoding(table: Table, text: Text) -> None:
    encoding = text.encoding or "utf-8"
    table.reading = table.reading.model_copy(update={"encoding": encoding})
    if not encoding.startswith("utf-8") and not table.job.options.encoding:
        table.job.note(f"{table.name} is not UTF-8: read as {encoding}. Change that with --encoding.")


def _without_repeated_header(table: Table, batch: Batch) -> Batch:
    """Files joined end to end repeat their header."""
    named = {name.strip(): column for name, column in batch.cells.items() if not names.is_unnamed(name)}
    if len(batch.cells) < 2 or not named or not len(batch):
        return batch
    header = [name.casefold() for name in named]
    length = np.sum([to_numpy(pc.binary_length(column), 0) for column in named.values()], axis=0)
    spare = length - len("".join(named).encode())
    suspects = np.flatnonzero((spare >= 0) & (spare <= 2 * len(header)))
    if not len(suspects):
        return batch
    first = pc.utf8_lower(pc.utf8_trim_whitespace(next(iter(named.values()))))
    wanted = np.ones(len(batch), bool)
    is_a_name = to_numpy(pc.is_in(first, strings([name.lower() for name in named])))
    for row in suspects[is_a_name[suspects]].tolist():
        cells = [(column[row].as_py() or "").strip().casefold() for column in named.values()]
        if cells == header:
            wanted[row] = False
            table.dropped["it repeats the header"].append(int(batch.lines[row]))
        elif sorted(cells) == sorted(header):
            cause = f"{table.unit} {batch.lines[row]} repeats the header with the columns in another order"
            raise DataError(f"Cannot read {table.name}", cause, "Give the two parts as separate files.")
    return batch if wanted.all() else batch.keep(wanted)
