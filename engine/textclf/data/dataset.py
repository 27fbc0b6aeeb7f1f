"""The one shape that every source is read into."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import xxhash
from numpy.typing import NDArray

from textclf.data.arrays import Indices, Mask, Strings, chunks, strings
from textclf.data.reading import Reading
from textclf.data.source import Source, Task
from textclf.phrases import counted, places


class Split(IntEnum):
    TRAIN = 0
    VALIDATION = 1
    TEST = 2
    UNLABELLED = 3


@dataclass(frozen=True)
class Skipped:
    """Rows of one file that were left out for one reason."""

    reason: str
    lines: tuple[int, ...]
    file: str = ""
    unit: str = "line"  # Or "row", in formats that have no lines.

    @property
    def count(self) -> int:
        return len(self.lines)

    def __str__(self) -> str:
        where = places(self.unit, self.lines)
        return f"Skipped {counted(self.count, 'row')} of {self.file}: {self.reason} ({where})."


@dataclass(frozen=True, eq=False)
class Edited:
    """Where a data set with label edits came from."""

    source: "Dataset"  # As it was read.
    renamed: "Dataset"  # The same rows, with only the edits to classes.
    rows: Indices  # Those of the source that are left.
    file: str
    log: str  # The edits, as their file holds them.
    summary: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every row that has a text, in file order, over all the splits that the user gave."""

    name: str
    source: Source | None
    texts: Strings
    labels: tuple[str, ...]
    task: Task
    targets: NDArray[Any]  # int32 (N,) with -1 for no label, or bool (N, C) for multi-label.
    labelled: Mask
    row_numbers: Indices
    reading: Reading
    origin: NDArray[np.uint8]  # The split that the user put each row in; TRAIN rows are ours to divide.
    notices: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    groups: NDArray[np.uint64] | None = None
    times: NDArray[np.float64] | None = None
    files: tuple[tuple[str, int], ...] = ()  # In order: each one's name, and how many unedited rows it gave.
    partial: bool = False  # A preview that stopped before the end of the data.
    edited: Edited | None = None

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def unedited(self) -> "Dataset":
        return self.edited.source if self.edited else self

    @cached_property
    def hashes(self) -> NDArray[np.uint64]:
        return self.edited.source.hashes[self.edited.rows] if self.edited else hash_texts(self.texts)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with any text, label or given split, and not with the file's name or format."""
        digest = xxhash.xxh3_64(repr(self.labels).encode())
        for values in (self.hashes, self.targets, self.labelled, self.origin, self.groups, self.times):
            if values is not None:
                digest.update(values.tobytes())
        return digest.hexdigest()

    def label_counts(self, rows: Indices | Mask | None = None) -> dict[str, int]:
        targets = self.targets if rows is None else self.targets[rows]
        if targets.ndim == 2:
            counts = targets.sum(axis=0)
        else:
            counts = np.bincount(targets[targets >= 0], minlength=len(self.labels))
        return dict(zip(self.labels, counts.tolist(), strict=True))

    def label_of(self, row: int) -> str | list[str] | None:
        return label_in(self.labels, self.targets[row]) if self.labelled[row] else None

    def files_of(self, rows: Indices) -> list[str | None]:
        """Row numbers start again in each file. Texts in memory have none."""
        if not self.files:
            return [None] * len(rows)
        names, sizes = zip(*self.files, strict=True)
        as_read = self.edited.rows[rows] if self.edited else rows
        return [names[place] for place in np.searchsorted(np.cumsum(sizes), as_read, "right").tolist()]


def label_in(labels: Sequence[str], target: Any) -> str | list[str]:
    """One row's target by name: a label or, for multi-label, a list of them."""
    if target.ndim:
        return [labels[index] for index in np.flatnonzero(target).tolist()]
    return labels[int(target)]


def hash_texts(texts: Strings | Iterable[str]) -> NDArray[np.uint64]:
    """The identity of each text: the same on every machine and in every file."""
    if not isinstance(texts, pa.Array | pa.ChunkedArray):
        texts = strings(list(texts))
    hashes = [np.empty(0, np.uint64)]
    for chunk in chunks(texts.cast(pa.large_string())):
        _, offsets, data = chunk.buffers()
        bounds = np.frombuffer(offsets, np.int64, len(chunk) + 1, chunk.offset * 8).tolist()
        view = memoryview(data or b"")
        digests = (xxhash.xxh3_64_intdigest(view[start:end]) for start, end in pairwise(bounds))
        hashes.append(np.fromiter(digests, np.uint64, len(chunk)))
    return np.concatenate(hashes)
