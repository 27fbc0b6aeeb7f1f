"""Seeded, stratified choice of rows that does not depend on their order."""

from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from textclf.data.arrays import Indices

_SAMPLE_SEED = "sample"  # Unlike any split's seed, or a sample would hold only one end of the ranks.


def draw(hashes: NDArray[np.uint64], seed: int | str) -> NDArray[np.float64]:
    """A uniform number in [0, 1) for each hash (the SplitMix64 finaliser)."""
    mixed = hashes ^ np.uint64(xxhash.xxh3_64_intdigest(str(seed).encode()))
    mixed = (mixed ^ (mixed >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> 27)) * np.uint64(0x94D049BB133111EB)
    return ((mixed ^ (mixed >> 31)) >> 11).astype(np.float64) / 2**53


def label_pairs(targets: NDArray[Any]) -> tuple[Indices, Indices]:
    """Row and label of every label that applies, for either kind of targets."""
    if targets.ndim == 2:
        rows, labels = np.nonzero(targets)
        return rows, labels
    rows = np.flatnonzero(targets >= 0)
    return rows, targets[rows].astype(np.int64)


def rarest_label(owners: Indices, labels: Indices, count: int) -> Indices:
    """A stratum for each of `count` owners: its rarest label's place by rarity, or the last for no label."""
    _, labels, frequency = np.unique(labels, return_inverse=True, return_counts=True)
    rarity = np.argsort(np.argsort(frequency, kind="stable"))
    strata = np.full(count, len(frequency))
    np.minimum.at(strata, owners, rarity[labels])
    return strata


def apportion(ideal: NDArray[Any], total: int, room: NDArray[Any], luck: NDArray[Any]) -> Indices:
    """Whole quotas near `ideal` and within `room`: largest remainders round up until they sum to `total`."""
    quotas: Indices = np.minimum(np.floor(ideal + 1e-9), room).astype(np.int64)
    order = np.lexsort((luck, np.round(quotas - ideal, 9)))
    quotas[order[quotas[order] < room[order]][: max(0, total - int(quotas.sum()))]] += 1
    return quotas


def stratified_sample(hashes: NDArray[np.uint64], targets: NDArray[Any], size: int) -> Indices:
    """Exactly `size` rows in the classes' proportions, with one of every class where that fits."""
    if size >= len(hashes):
        return np.arange(len(hashes))
    _, strata = np.unique(rarest_label(*label_pairs(targets), len(hashes)), return_inverse=True)
    order = np.lexsort((draw(hashes, _SAMPLE_SEED), strata))
    strata = strata[order]
    place = np.arange(len(order)) - np.searchsorted(strata, strata)
    # Each class's rows are spread evenly along one line, its first at the very front; the front is taken.
    along = (place + 0.5) / np.bincount(strata)[strata] - (place == 0)
    return np.sort(order[np.argsort(along, kind="stable")[:size]])
