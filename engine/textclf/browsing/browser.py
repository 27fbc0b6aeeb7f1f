"""A data set with its splits, and the rows that a query picks from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from textclf.browsing.duplicates import Duplicates
from textclf.browsing.memory import releasing_memory
from textclf.browsing.pattern import Pattern
from textclf.browsing.query import Query, SortKey
from textclf.browsing.scanning import blocks, text_start
from textclf.cancelling import Cancelled
from textclf.data import Dataset, Split, Splits
from textclf.data.arrays import Indices, Mask, to_numpy

SORTED_CHARACTERS = 24  # Texts are ordered by this much of their start in any case, then exactly.


@dataclass(frozen=True, eq=False)
class Selection:
    query: Query
    rows: Indices
    pattern: Pattern | None

    def __len__(self) -> int:
        return len(self.rows)

    def place_of(self, row: int) -> int | None:
        places = np.flatnonzero(self.rows == row)
        return int(places[0]) if len(places) else None


class Browser:
    """Rows are positions in the data set, from 0. Until `splits` is given, no row has a split."""

    def __init__(self, dataset: Dataset, splits: Splits | None = None) -> None:
        self.dataset = dataset
        self.splits = splits
        self.label_counts = dataset.label_counts()
        self._last_search: tuple[Query, Mask] | None = None

    def text(self, row: int, characters: int | None = None) -> str:
        texts = self.dataset.texts
        return str(texts[row].as_py()) if characters is None else text_start(texts, row, characters)

    def length(self, row: int) -> int:
        return int(pc.utf8_length(self.dataset.texts.slice(row, 1))[0].as_py())

    def labels(self, row: int) -> list[str] | None:
        """None for an unlabelled row; empty where no label of a multi-label set applies."""
        label = self.dataset.label_of(row)
        return [label] if isinstance(label, str) else label

    def split(self, row: int) -> str | None:
        return Split(self.splits.membership[row]).name.lower() if self.splits else None

    @cached_property
    def split_counts(self) -> dict[str, int]:
        counts = np.bincount(self.splits.membership) if self.splits else ()
        return {Split(split).name.lower(): int(count) for split, count in enumerate(counts) if count}

    @cached_property
    def training_rows(self) -> Indices:
        return self.splits.rows(Split.TRAIN) if self.splits else np.flatnonzero(self.dataset.labelled)

    @cached_property
    def duplicates(self) -> Duplicates:
        return Duplicates.of(self.dataset)

    def select(self, query: Query, cancelled: Cancelled = None) -> Selection:
        pattern = Pattern(query) if query.search else None
        wanted = self._filtered(query)
        if pattern:
            wanted &= self._found(query, pattern, cancelled)
        rows = np.flatnonzero(wanted)
        if query.duplicates:
            rows = rows[np.argsort(self.duplicates.first_copy[rows], kind="stable")]
        if query.sort != "row":
            keys = self._sort_keys(query.sort)[rows].astype(np.int64)
            rows = rows[np.argsort(-keys if query.descending else keys, kind="stable")]
        elif query.descending:
            rows = rows[::-1]
        return Selection(query, rows, pattern)

    def _filtered(self, query: Query) -> Mask:
        dataset = self.dataset
        wanted = np.ones(len(dataset), bool)
        if query.label is not None:
            index, targets = dataset.labels.index(query.label), dataset.targets
            wanted &= targets[:, index] if targets.ndim == 2 else targets == index
        if query.split and self.splits:
            wanted &= self.splits.membership == Split[query.split.upper()]
        if query.duplicates:
            wanted &= self.duplicates.repeated
        return wanted

    def _found(self, query: Query, pattern: Pattern, cancelled: Cancelled) -> Mask:
        """Remembered, so that a new filter or order does not scan the texts again."""
        search, last = Query(query.search, query.regex, query.match_case), self._last_search
        if not last or last[0] != search:
            last = self._last_search = search, pattern.matches(self.dataset.texts, cancelled)
        return last[1]

    def _sort_keys(self, key: SortKey) -> NDArray[Any]:
        if key == "text":
            with releasing_memory():
                return self._text_ranks
        if key == "length":
            return self._lengths
        if key == "split":
            return self.splits.membership if self.splits else self.dataset.origin
        targets, classes = self.dataset.targets, len(self.dataset.labels)
        if targets.ndim == 2:
            targets = np.where(targets.any(axis=1), targets.argmax(axis=1), classes)
        return np.where(self.dataset.labelled, targets, classes + 1)

    @cached_property
    def _lengths(self) -> NDArray[Any]:
        return to_numpy(pc.utf8_length(self.dataset.texts))

    @cached_property
    def _text_ranks(self) -> Indices:
        texts = self.dataset.texts
        starts = [
            pc.utf8_lower(pc.utf8_slice_codeunits(block, 0, SORTED_CHARACTERS))
            for block in blocks(texts, None)
        ]
        table = pa.Table.from_arrays([pa.chunked_array(starts, texts.type), texts], ["start", "text"])
        order = to_numpy(pc.sort_indices(table, [("start", "ascending"), ("text", "ascending")]))
        ranks = np.empty(len(order), np.int64)
        ranks[order] = np.arange(len(order))
        return ranks
