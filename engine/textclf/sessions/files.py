"""Writing that a crash cannot leave half done, and reading files that are still being written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

RecordT = TypeVar("RecordT")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once it is whole and on disk."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with naming(path):
            yield scratch
            match_folder_access(scratch)
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
    finally:
        with suppress(OSError):
            scratch.unlink()


def remove_partial_files(folder: Path) -> None:
    """What `replacing` left behind when its process was killed."""
    for path in folder.rglob(".*.partial"):
        path.unlink()


def match_folder_access(path: Path) -> None:
    """Whoever may read the folder may read this, whatever the umask."""
    access = path.parent.stat().st_mode & (0o2755 if path.is_dir() else 0o644)
    with suppress(PermissionError):  # Some file systems have no modes.
        path.chmod(access)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write does not say which file it was."""
    try:
        yield
    except OSError as error:
        raise OSError(
            error.errno, os.strerror(error.errno) if error.errno else str(error), str(path)
        ) from error


def write_record(path: Path, record: BaseModel) -> None:
    write_text(path, record.model_dump_json(indent=1) + "\n")


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def append_record(path: Path, record: BaseModel, *, durable: bool = False) -> None:
    """A `durable` one outlasts a power cut too."""
    line = record.model_dump_json().encode() + b"\n"
    with naming(path), path.open("ab+") as log:
        if not log.tell():
            match_folder_access(path)
        elif os.pread(log.fileno(), 1, log.tell() - 1) != b"\n":
            line = b"\n" + line  # A writer that died in mid-line must not take this record with it.
        log.write(line)
        if durable:
            log.flush()
            os.fsync(log.fileno())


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
