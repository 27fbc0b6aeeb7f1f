"""Rows with the same text, or nearly the same."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textclf.auditing.watching import Progress
from textclf.browsing.duplicates import Duplicates
from textclf.browsing.scanning import Cancelled
from textclf.data import Dataset, Splits
from textclf.data.arrays import Indices


@dataclass(frozen=True, eq=False)
class CopyGroup:
    rows: Indices  # The first is the one that the others are compared with.
    similarity: float  # Of the row that is least like the first; 1 for the same words.


@dataclass(frozen=True, eq=False)
class CopyReport:
    """Each list has its most important groups first."""

    duplicates: Sequence[CopyGroup]  # One text, more than once.
    near_duplicates: Sequence[CopyGroup]  # Texts that differ, but little.
    conflicts: Sequence[CopyGroup]  # One text, with different labels.
    overlaps: Sequence[CopyGroup]  # The same or nearly the same text, in different splits.


def find_copies(
    dataset: Dataset, splits: Splits, *, cancelled: Cancelled | None = None, progress: Progress | None = None
) -> CopyReport:
    found = Duplicates.of(dataset)
    groups = [CopyGroup(np.flatnonzero(found.first_copy == each.row), 1) for each in found.most_repeated]
    conflicts = [group for group, each in zip(groups, found.most_repeated, strict=True) if each.conflicting]
    overlaps = [group for group in groups if len(set(splits.membership[group.rows])) > 1]
    return CopyReport(groups, [], conflicts, overlaps)
