"""Writing that a crash cannot leave half done, and reading files that are still being written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

RecordT = TypeVar("RecordT")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once it is whole and on disk."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_record(path: Path, record: BaseModel) -> None:
    with replacing(path) as scratch:
        scratch.write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")


def append_record(path: Path, record: BaseModel) -> None:
    with path.open("ab+") as log:
        line = record.model_dump_json().encode() + b"\n"
        # A writer that died in mid-line must not take this record with it.
        if log.tell() and os.pread(log.fileno(), 1, log.tell() - 1) != b"\n":
            line = b"\n" + line
        log.write(line)


class LogReader(Generic[RecordT]):
    """Follows a JSON Lines file. A line is read once it is whole; a damaged one is passed over."""

    def __init__(self, path: Path, adapter: TypeAdapter[RecordT]) -> None:
        self._path = path
        self._adapter = adapter
        self._offset = 0

    def read_new(self) -> list[RecordT]:
        try:
            with self._path.open("rb") as log:
                log.seek(self._offset)
                *lines, unfinished = log.read().split(b"\n")
                self._offset = log.tell() - len(unfinished)
        except FileNotFoundError:
            return []
        records = []
        for line in lines:
            try:
                records.append(self._adapter.validate_json(line))
            except ValidationError:
                continue
        return records
