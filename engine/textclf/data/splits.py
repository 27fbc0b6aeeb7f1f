"""Dividing rows into train, validation and test.

Rows that must stay together (copies of a text, members of a group) form a unit. Each unit draws a rank from
its hash and the seed. Within a class, test takes the lowest ranks and validation the highest, so the split
is exactly stratified, ignores file order, and moves only units near a boundary when rows are added.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textclf.data.arrays import Indices, Mask
from textclf.data.dataset import Dataset, Split
from textclf.data.sampling import apportion, draw, label_pairs, rarest_label
from textclf.data.split_checks import split_notices
from textclf.errors import SettingsError


@dataclass(frozen=True, eq=False)
class Splits:
    membership: NDArray[np.uint8]
    given: frozenset[Split]  # Of VALIDATION and TEST, those that the user supplied.
    notices: tuple[str, ...] = ()
    unedited: "Splits | None" = None  # For data with label edits, those of its source.

    def rows(self, split: Split) -> Indices:
        return np.flatnonzero(self.membership == split)


def make_splits(dataset: Dataset, *, seed: int = 0, validation: float = 0.1, test: float = 0.1) -> Splits:
    """Carve whichever of validation and test the user did not give out of the training rows."""
    if not (validation >= 0 and test >= 0 and validation + test < 1):
        raise SettingsError(
            "Split shares are out of range",
            f"validation is {validation} and test is {test}",
            "Each must be at least 0, and together they must be under 1.",
        )
    shares = {Split.TEST: test, Split.VALIDATION: validation}
    source = dataset.unedited
    membership = np.where(source.labelled, source.origin, Split.UNLABELLED).astype(np.uint8)
    given = frozenset(split for split in shares if (membership == split).any())
    wanted = {split: share for split, share in shares.items() if share and split not in given}
    _carve(source, membership, wanted, seed)
    if not dataset.edited:
        return Splits(membership, given, split_notices(dataset, membership, given, wanted))

    # No edit moves a row, so runs before and after it are scored on the same ones.
    unedited, membership = Splits(membership, given), membership[dataset.edited.rows]
    notices = _place_new_rows(dataset, membership, validation, seed)
    made = [split for split in wanted if source.labelled.any()]
    return Splits(membership, given, (*notices, *split_notices(dataset, membership, given, made)), unedited)


def _place_new_rows(
    dataset: Dataset, membership: NDArray[np.uint8], validation: float, seed: int
) -> tuple[str, ...]:
    """Rows that an edit labelled were picked with a model's help, and are no fair sample to score on."""
    new = dataset.labelled & (membership == Split.UNLABELLED)
    held_out = np.isin(membership, (Split.VALIDATION, Split.TEST))
    for keys in (dataset.hashes, dataset.groups):
        if keys is not None:
            new[new] = ~np.isin(keys[new], keys[held_out])
    membership[new] = Split.TRAIN
    if not (validation and new.any()) or (membership == Split.VALIDATION).any():
        return ()
    _carve(dataset, membership, {Split.VALIDATION: validation}, seed)
    return ("The source has too few labels for validation, so it uses rows labelled since: a rough guide.",)


def _carve(dataset: Dataset, membership: NDArray[np.uint8], wanted: dict[Split, float], seed: int) -> None:
    pool = np.flatnonzero(membership == Split.TRAIN)
    if wanted and len(pool):
        keys, unit_of = split_units(
            dataset.hashes[pool], None if dataset.groups is None else dataset.groups[pool]
        )
        if dataset.times is None:
            sides = _by_class(draw(keys, seed), unit_of, dataset.targets[pool], wanted)
        else:
            sides = _by_time(dataset.times[pool], unit_of, wanted)
        membership[pool] = sides[unit_of]


def split_units(
    hashes: NDArray[np.uint64], groups: NDArray[np.uint64] | None
) -> tuple[NDArray[np.uint64], Indices]:
    """Each unit's hash, and each row's unit. Groups that share a text become one unit."""
    text_keys, text_of = np.unique(hashes, return_inverse=True)
    if groups is None:
        return text_keys, text_of
    group_keys, group_of = np.unique(groups, return_inverse=True)
    root = np.arange(len(group_keys))
    while True:
        mine = root[group_of]
        lowest = _least(mine, text_of)[text_of]
        if (lowest == mine).all():
            return np.unique(group_keys[mine], return_inverse=True)
        np.minimum.at(root, mine, lowest)
        while (root[root] != root).any():
            root = root[root]


def _least(values: NDArray[Any], owner: Indices) -> NDArray[Any]:
    least = np.full(owner.max() + 1, values.max())
    np.minimum.at(least, owner, values)
    return least


def _by_class(
    ranks: NDArray[np.float64], unit_of: Indices, targets: NDArray[Any], shares: dict[Split, float]
) -> NDArray[np.uint8]:
    rows, labels = label_pairs(targets)
    sizes = np.bincount(unit_of)
    strata = rarest_label(unit_of[rows], labels, len(ranks))
    stratum_rows = np.bincount(strata, sizes)
    free = ~_anchors(ranks, unit_of[rows], labels)
    sides = np.full(len(ranks), Split.TRAIN, np.uint8)
    for done, (split, share) in enumerate(shares.items(), 1):
        order = ranks if split == Split.TEST else 1 - ranks
        queue = np.flatnonzero(free)
        queue = queue[_grouped_order(order[queue], strata[queue])]
        room = np.bincount(strata[queue], sizes[queue], len(stratum_rows))
        luck = np.ones(len(room))
        np.minimum.at(luck, strata[queue], order[queue])
        quotas = apportion(stratum_rows * share, max(1, round(len(unit_of) * share)), room, luck)
        chosen = _fill(queue, sizes, strata, quotas)
        if not len(chosen) and len(queue):  # Every unit is larger than its quota: take the smallest.
            chosen = queue[np.lexsort((order[queue], sizes[queue]))[:1]]
        if len(chosen) == len(queue) and done < len(shares):  # Validation needs a unit more than test does.
            chosen = chosen[:-1]
        sides[chosen] = split
        free[chosen] = False
    return sides


def _grouped_order(ranks: NDArray[np.float64], groups: Indices) -> Indices:
    """`np.lexsort` in a third of its time. Only a unit's own ranks can tie, so their order is no matter."""
    by_rank = np.argsort(ranks)
    narrow = groups.astype(np.min_scalar_type(groups.max(initial=0)))  # NumPy sorts those by radix.
    return by_rank[np.argsort(narrow[by_rank], kind="stable")]


def _anchors(ranks: NDArray[np.float64], units: Indices, labels: Indices) -> Mask:
    """Units that stay in training so that every label does: those that neither end would reach first."""
    anchored = np.zeros(len(ranks), bool)
    by_label = _grouped_order(np.abs(ranks[units] - 0.5), labels)
    holders = np.split(units[by_label], np.flatnonzero(np.diff(labels[by_label])) + 1)
    for candidates in sorted(holders, key=len):
        if not anchored[candidates].any():
            anchored[candidates[:1]] = True
    return anchored


def _fill(queue: Indices, sizes: Indices, strata: Indices, quotas: Indices) -> Indices:
    """From the front of each stratum's queue, the units that come closest to its quota of rows."""
    queue = queue[sizes[queue] < 2 * quotas[strata[queue]]]
    sizes, strata = sizes[queue], strata[queue]
    before = np.cumsum(sizes) - sizes
    before -= before[np.searchsorted(strata, np.arange(len(quotas)))[strata]]
    return np.compress(before + sizes / 2 <= quotas[strata], queue)


def _by_time(times: NDArray[np.float64], unit_of: Indices, shares: dict[Split, float]) -> NDArray[np.uint8]:
    """Hold out the latest units. A unit dates from its first row, and one moment is never divided."""
    moments, moment_of = np.unique(_least(times, unit_of), return_inverse=True)
    rows_before = np.concatenate([[0], np.cumsum(np.bincount(moment_of[unit_of]))])
    sides = np.full(len(moments), Split.TRAIN, np.uint8)
    end = len(moments)
    for done, (split, share) in enumerate(shares.items()):
        earliest = len(shares) - done  # Leave a moment for training and for each split still to come.
        if end > earliest:
            target = rows_before[end] - share * len(unit_of)
            start = earliest + int(np.abs(rows_before[earliest:end] - target).argmin())
            sides[start:end] = split
            end = start
    return sides[moment_of]
