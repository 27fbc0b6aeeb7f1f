"""Rows of different lengths in one flat array."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from textclf.data.arrays import Indices, ranges


@dataclass(frozen=True)
class Ragged:
    values: NDArray[np.int32]
    offsets: Indices  # Row i is values[offsets[i]:offsets[i + 1]].

    @staticmethod
    def from_lengths(values: NDArray[np.int32], lengths: Indices) -> "Ragged":
        return Ragged(values, np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))

    @staticmethod
    def concatenate(parts: Sequence["Ragged"]) -> "Ragged":
        values = np.concatenate([np.empty(0, np.int32), *(part.values for part in parts)])
        return Ragged.from_lengths(
            values, np.concatenate([np.empty(0, np.int64), *(p.lengths for p in parts)])
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> Indices:
        return np.diff(self.offsets)

    def take(self, rows: Indices) -> "Ragged":
        return self.gather(self.offsets[rows], self.lengths[rows])

    def cut(self, most: int, *, keep_last: bool) -> "Ragged":
        """At most `most` values of each row, or all of them if `most` is 0."""
        if not most or self.lengths.max(initial=0) <= most:
            return self
        lengths = np.minimum(self.lengths, most)
        return self.gather(self.offsets[1:] - lengths if keep_last else self.offsets[:-1], lengths)

    def append(self, value: int, where: NDArray[np.bool_]) -> "Ragged":
        """Add `value` to the end of some rows."""
        if not where.any():
            return self
        return Ragged.from_lengths(
            np.insert(self.values, self.offsets[1:][where], value), self.lengths + where
        )

    def count(self, flags: NDArray[np.bool_]) -> Indices:
        """How many of each row's values are flagged."""
        return np.diff(np.searchsorted(np.flatnonzero(flags), self.offsets))

    def gather(self, starts: Indices, lengths: Indices) -> "Ragged":
        return Ragged.from_lengths(self.values[ranges(starts, lengths)], lengths)
