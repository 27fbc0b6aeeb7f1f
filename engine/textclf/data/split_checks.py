"""What a user should know about their splits before trusting a score."""

from collections.abc import Collection, Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from textclf.data.arrays import Indices
from textclf.data.dataset import Dataset, Split
from textclf.phrases import counted, listing

_NAMES = {Split.TRAIN: "training", Split.VALIDATION: "validation", Split.TEST: "test"}
_COMMON_CONFLICTS = 0.05  # Of the texts. Fewer are slips, not a multi-label set with a row for each label.


def split_notices(
    dataset: Dataset, membership: NDArray[np.uint8], given: Collection[Split], made: Collection[Split]
) -> tuple[str, ...]:
    rows = {split: np.flatnonzero(membership == split) for split in _NAMES}
    if not len(rows[Split.TRAIN]):
        return ()
    counts = {split: np.array([*dataset.label_counts(rows[split]).values()]) for split in rows}
    notices = list(_overlaps(dataset, rows, given))
    notices += _conflicts(dataset, rows[Split.TRAIN])
    if lonely := [dataset.labels[index] for index in np.flatnonzero(counts[Split.TRAIN] == 1)]:
        notices.append(f"Only one training row for {listing(lonely)}: expect little to be learned from it.")
    for split in (Split.VALIDATION, Split.TEST):
        if len(rows[split]):
            notices += _unseen(dataset, split, counts)
            notices += _shifted(dataset, split, counts, rows)
        elif split in made:
            notices.append(f"There are too few distinct texts, groups or dates for a {_NAMES[split]} split.")
    return tuple(notices)


def _overlaps(dataset: Dataset, rows: dict[Split, Indices], given: Collection[Split]) -> Iterator[str]:
    for earlier, later in combinations(rows, 2):
        if earlier not in given and later not in given:
            continue
        for keys, what in ((dataset.hashes, "text"), (dataset.groups, "group")):
            if keys is not None and (shared := int(np.isin(keys[rows[later]], keys[rows[earlier]]).sum())):
                yield (
                    f"Overlap: the {what} of {counted(shared, _NAMES[later] + ' row')} is also in the "
                    f"{_NAMES[earlier]} split, which can flatter the score."
                )


def _conflicts(dataset: Dataset, rows: Indices) -> Iterator[str]:
    if dataset.targets.ndim == 2:
        return
    rows = rows[np.argsort(dataset.hashes[rows])]
    hashes, targets = dataset.hashes[rows], dataset.targets[rows]
    if texts := len(np.unique(hashes[1:][(hashes[1:] == hashes[:-1]) & (targets[1:] != targets[:-1])])):
        is_common = texts > 1 and texts >= _COMMON_CONFLICTS * (1 + np.count_nonzero(np.diff(hashes)))
        advice = (
            "If a text can have several, put them in one cell, as a|b." if is_common else "See the audit."
        )
        yield f"Copies of {counted(texts, 'training text')} have different labels. {advice}"


def _unseen(dataset: Dataset, split: Split, counts: dict[Split, Indices]) -> Iterator[str]:
    unseen = np.flatnonzero((counts[split] > 0) & (counts[Split.TRAIN] == 0))
    if len(unseen):
        names = listing([dataset.labels[index] for index in unseen])
        amount = counted(int(counts[split][unseen].sum()), f"{_NAMES[split]} row")
        yield f"Never seen in training: {names}, on {amount}. These count as errors."


def _shifted(
    dataset: Dataset, split: Split, counts: dict[Split, Indices], rows: dict[Split, Indices]
) -> Iterator[str]:
    """Class shares that differ by a lot, and by more than chance would explain in splits of this size."""
    train_size, size = len(rows[Split.TRAIN]), len(rows[split])
    before, after = counts[Split.TRAIN] / train_size, counts[split] / size
    pooled = (counts[Split.TRAIN] + counts[split]) / (train_size + size)
    chance = np.sqrt(pooled * (1 - pooled) * (1 / train_size + 1 / size))
    gap = np.abs(before - after)
    large = (gap >= 0.15) | ((gap >= 0.03) & (gap >= np.minimum(before, after)))
    sharp = np.flatnonzero(large & (gap > 2.5 * chance) & (gap * size > 1) & (before > 0))
    if len(sharp):
        worst = sharp[np.argsort(-gap[sharp])][:3]
        shares = "; ".join(f"{dataset.labels[i]!r} {before[i]:.0%} against {after[i]:.0%}" for i in worst)
        yield f"Class shares differ sharply between training and {_NAMES[split]}: {shares}."
