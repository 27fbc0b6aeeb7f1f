"""Writing rows out, whole or not at all, and never over an input, a session or label edits."""

import bz2
import gzip
import json
import lzma
import math
import os
import secrets
import shutil
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textclf.data.arrays import Strings, scalar, strings
from textclf.data.files import split_name
from textclf.data.formats.columnar import column_as_cells
from textclf.data.job import explained
from textclf.data.locating import local_path
from textclf.data.source import Source
from textclf.errors import DataError, OutputExistsError, SettingsError
from textclf.sessions.store import why_not_an_output

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_FORMATS = (*_DELIMITERS, ".jsonl", ".ndjson", ".parquet")
_COMPRESSORS: dict[str, Callable[[Any], Any]] = {
    ".gz": lambda raw: gzip.GzipFile("", "wb", 6, raw),
    ".bz2": partial(bz2.open, mode="wb"),
    ".xz": partial(lzma.open, mode="wb"),
    ".zst": partial(pa.CompressedOutputStream, compression="zstd"),
}
_SPACE = r"[\s\v\p{Z}\x1c-\x1f\x85]*"
_FORMULA = rf"^(?:[\t\r]|{_SPACE}[-+=@＝＋－＠])"
_PLAIN_NUMBER = rf"^{_SPACE}[-+]?(?:\d+(?:[.,]\d+)*\.?|\.\d+)(?:[eE][-+]?\d+)?%?{_SPACE}$"


class RowWriter:
    """Writes pyarrow Tables to a temporary file that takes the output's place when the block ends well."""

    def __init__(self, path: str | Path, source: Source | None = None, *, force: bool = True) -> None:
        self.path = Path(path).expanduser()
        self._format = split_name(self.path.name)[1].lower()
        suffix = self.path.suffix.lower()
        if self._format not in _FORMATS or suffix not in (self._format, *_COMPRESSORS):
            advice = "End it with .csv, .tsv, .jsonl or .parquet; add .gz, .bz2, .xz or .zst to compress."
            raise SettingsError("Unknown output format", str(path), advice)
        self._compress = _COMPRESSORS.get(suffix)
        self._explained = partial(
            explained, f"Cannot write {path}", "Check that its folder exists and has room."
        )
        with self._explained():
            self._target = self.path.resolve()
            if reason := why_not_an_output(self._target):
                raise DataError(*reason, "Choose another output.")
            _refuse_inputs(self._target, source)
            if not force and self._target.exists():
                raise OutputExistsError.at(path)
        self._temporary = self._target.with_name(f".textclf-{secrets.token_hex(6)}.part")
        self._open = ExitStack()
        self._parquet: Any = None
        self._started = False

    def __enter__(self) -> Self:
        with self._explained():
            self._stream: Any = self._open.enter_context(self._temporary.open("xb"))
            if self._compress:
                self._stream = self._open.enter_context(self._compress(self._stream))
        return self

    def write(self, table: Any) -> None:
        with self._explained():
            if self._format == ".parquet":
                self._write_parquet(table)
            elif self._format in _DELIMITERS:
                self._stream.write(_delimited(table, _DELIMITERS[self._format], header=not self._started))
            else:
                self._stream.write(_json_lines(table))
        self._started = True

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            if kind is None:
                if not self._started and self._format == ".parquet":
                    self.write(pa.table({}))
                with self._explained():
                    self._open.close()
                    if self._target.exists():
                        shutil.copymode(self._target, self._temporary)
                    self._temporary.replace(self._target)
        finally:
            with suppress(OSError):
                self._open.close()
            self._temporary.unlink(missing_ok=True)

    def _write_parquet(self, table: Any) -> None:
        import pyarrow.parquet

        if self._parquet is None:
            self._parquet = self._open.enter_context(
                pyarrow.parquet.ParquetWriter(self._stream, table.schema)
            )
        self._parquet.write_table(table.cast(self._parquet.schema))


def _refuse_inputs(target: Path, source: Source | None) -> None:
    if not target.exists():
        return
    if not target.is_file():
        raise DataError(f"Cannot write {target}", "it is not a regular file", "Choose another name.")
    for name in source.names if source else ():
        if path := local_path(name):
            inside = (
                Path(folder, file) for folder, _, files in os.walk(path, followlinks=True) for file in files
            )
            if any(file.exists() and file.samefile(target) for file in (path, *inside)):
                raise DataError(
                    "The output would overwrite an input", str(target), "Choose another name for it."
                )


def _delimited(table: Any, delimiter: str, *, header: bool) -> bytes:
    """As Python's csv module writes it, at the speed of Arrow, whose own writer quotes every text."""
    names = [_lines([strings([name]) for name in table.column_names], delimiter)] * header
    return b"".join([*names, *(_lines(batch.columns, delimiter) for batch in table.to_batches())])


def _lines(columns: list[Any], delimiter: str) -> bytes:
    if not columns or not len(columns[0]):
        return b""
    cells = (_cells(column, delimiter, alone=len(columns) == 1) for column in columns)
    lines = pc.binary_join_element_wise(*cells, scalar(delimiter))
    _, offsets, content = _wrapped(lines, "", "\r\n").buffers()
    return bytes(content[: np.frombuffer(offsets, np.int64)[len(lines)]])


def _cells(column: Any, delimiter: str, *, alone: bool) -> Strings:
    needing_quotes = f'["\\r\\n{delimiter}]' + "|^$" * alone  # An empty line would be no row.
    cells = column_as_cells(column).fill_null(scalar(""))
    is_number = pa.types.is_floating(column.type) or pa.types.is_integer(column.type)
    if not is_number and (formulas := pc.match_substring_regex(cells, _FORMULA)).true_count:
        # A leading apostrophe keeps a spreadsheet from running the cell.
        formulas = pc.and_not(formulas, pc.match_substring_regex(cells, _PLAIN_NUMBER))
        cells = pc.if_else(formulas, _wrapped(cells, "'", ""), cells)
    if (not is_number or alone) and (special := pc.match_substring_regex(cells, needing_quotes)).true_count:
        cells = pc.if_else(special, _wrapped(pc.replace_substring(cells, '"', '""'), '"', '"'), cells)
    return cells


def _wrapped(cells: Strings, before: str, after: str) -> Strings:
    return pc.binary_join_element_wise(scalar(before), cells, scalar(after), scalar(""))


def _json_lines(table: Any) -> bytes:
    columns = [_json_values(column) for column in table.columns]
    encoder = json.JSONEncoder(ensure_ascii=False, default=str)
    rows = (dict(zip(table.column_names, row, strict=True)) for row in zip(*columns, strict=True))
    return "".join(encoder.encode(row) + "\n" for row in rows).encode("utf-8", "backslashreplace")


def _json_values(column: Any) -> list[Any]:
    values: list[Any] = column.to_pylist()
    if isinstance(column.type, pa.JsonType):
        return [None if value is None else json.loads(value) for value in values]
    if pa.types.is_floating(column.type):  # JSON has no NaN.
        return [value if value is not None and math.isfinite(value) else None for value in values]
    return values
