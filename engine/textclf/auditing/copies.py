"""Rows with the same text, or nearly the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from textclf.auditing.similarity import NO_MATCH, NearIndex, Shingled
from textclf.auditing.watching import Progress, Watch
from textclf.auditing.words import Reading
from textclf.browsing.duplicates import Duplicates
from textclf.cancelling import Cancelled
from textclf.data import Dataset, Split, Splits
from textclf.data.arrays import Indices, Mask
from textclf.training.cpu import usable_cores

Similarities = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class CopyGroup:
    rows: Indices  # The first is the one that the others are compared with.
    similarity: float  # Of the row that is least like the first; 1 for the same letters.


@dataclass(frozen=True, eq=False)
class Groups(Sequence[CopyGroup]):
    """Kept flat, since there may be a million."""

    rows: Indices
    offsets: Indices  # Between the groups.
    similarities: Similarities

    @classmethod
    def of(cls, leaders: Indices, rows: Indices, similarities: Similarities, weights: Any = 1) -> Self:
        """Each leader with the rows beside it: first the groups whose rows weigh most, then the closest."""
        following = rows != leaders
        weights = np.broadcast_to(weights, len(rows))[following]
        firsts, group_of = np.unique(leaders[following], return_inverse=True)
        least = np.ones(len(firsts))
        np.minimum.at(least, group_of, similarities[following])
        order = np.lexsort((-least, -np.bincount(group_of, weights)))
        numbers = np.argsort(order)[np.concatenate([np.arange(len(firsts)), group_of])]
        members = np.concatenate([firsts, rows[following]])[np.argsort(numbers, kind="stable")]
        return cls(members, np.concatenate([[0], np.cumsum(np.bincount(numbers))]), least[order])

    def __len__(self) -> int:
        return len(self.similarities)

    @overload
    def __getitem__(self, index: int) -> CopyGroup: ...
    @overload
    def __getitem__(self, index: slice) -> list[CopyGroup]: ...
    def __getitem__(self, index: int | slice) -> CopyGroup | list[CopyGroup]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        return CopyGroup(
            self.rows[self.offsets[index] : self.offsets[index + 1]], float(self.similarities[index])
        )


@dataclass(frozen=True, eq=False)
class CopyReport:
    """Each list has its most important groups first."""

    duplicates: Groups  # One text, more than once.
    near_duplicates: Groups  # Texts that differ, but little.
    conflicts: Groups  # One text, with different labels.
    overlaps: Groups  # A row, and those of later splits with the same text or nearly the same.


def find_copies(
    dataset: Dataset,
    splits: Splits,
    *,
    threads: int = 0,
    cancelled: Cancelled = None,
    progress: Progress | None = None,
    reading: Reading | None = None,
) -> CopyReport:
    watch, threads = Watch(cancelled, progress), threads or usable_cores()
    watch.tell("Finding duplicates", 0)
    exact = Duplicates.of(dataset)
    texts = Shingled((reading or Reading(dataset.texts)).words(threads, watch), threads, watch)
    watch.tell("Finding near-duplicates", 0.4)
    near = _near_duplicates(exact.first_copy, NearIndex(texts, watch))
    watch.tell("Finding overlap between splits", 0.7)
    overlaps = _overlaps(exact.first_copy, splits, NearIndex(texts, watch))
    return CopyReport(_same(exact, exact.repeated), near, _same(exact, exact.in_conflict), overlaps)


def _same(exact: Duplicates, wanted: Mask) -> Groups:
    rows = np.flatnonzero(wanted)
    return Groups.of(exact.first_copy[rows], rows, np.ones(len(rows)))


def _near_duplicates(first_copy: Indices, index: NearIndex) -> Groups:
    """A text joins the nearest group's first, or starts a group: a chain of small changes makes no group."""
    leaders, similarities = np.arange(len(first_copy)), np.ones(len(first_copy))
    texts = np.flatnonzero(first_copy == leaders)
    matches, closeness = index.match(texts, add_unmatched=True)
    matched = matches != NO_MATCH
    leaders[texts[matched]], similarities[texts[matched]] = matches[matched], closeness[matched]
    rows = np.flatnonzero(np.isin(leaders[first_copy], matches[matched]))
    return Groups.of(leaders[first_copy[rows]], rows, similarities[first_copy[rows]])


def _overlaps(first_copy: Indices, splits: Splits, index: NearIndex) -> Groups:
    size = len(first_copy)
    earliest = np.full(size, NO_MATCH)  # By a text's first copy: its first row in the splits gone through.
    leaders, similarities = np.full(size, NO_MATCH), np.ones(size)
    for split in (Split.TRAIN, Split.VALIDATION, Split.TEST):
        rows = splits.rows(split)
        leaders[rows] = earliest[first_copy[rows]]
        new = rows[leaders[rows] == NO_MATCH]
        if split != Split.TRAIN:
            leaders[new], similarities[new] = index.match(new)
        texts, firsts = np.unique(first_copy[new], return_index=True)
        earliest[texts] = new[firsts]
        if split != Split.TEST:
            index.add(np.sort(new[firsts]))
    rows = np.flatnonzero(leaders != NO_MATCH)
    # A test row supplies the headline, so it outweighs any number of validation rows.
    weights = np.where(splits.membership[rows] == Split.TEST, size, 1)
    return Groups.of(leaders[rows], rows, similarities[rows], weights)
