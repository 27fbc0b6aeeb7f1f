"""How much each feature counts: more if it is rare, and more if it tells one class from the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from textclf.data.arrays import Indices
from textclf.linear.compiling import in_parallel, kernel
from textclf.linear.keys import Ids
from textclf.linear.lanes import prefetch
from textclf.linear.solver import Matrix, Singles, feature_sums
from textclf.linear.vocabulary import Found, Vocabulary
from textclf.text.ragged import Ragged

KIND_SCALES = np.array([1, 1, 0.5], np.float32)  # Words, phrases, and pieces, of which a word has many.
COMMON_WORD_SCALE = 1.3  # Makes up for having no pieces.
RARITY_POWER = 0.8
SMOOTHING = 0.5  # Imagined rows of each class, so that one sighting proves little.
BIAS = 0.3  # The constant column, which is the first of the dense block.


@dataclass(frozen=True)
class Weighting:
    squared_scales: Singles  # Of each feature.
    squared_unknown: Singles  # Of an n-gram of each kind that is no feature.

    @classmethod
    def fit(
        cls,
        vocabulary: Vocabulary,
        features: Ragged,
        labelled: int | Indices,
        members: Sequence[Indices],
        threads: int,
        everywhere: Singles | None = None,
    ) -> Self:
        """`members` are each class's rows, all among those `labelled`: the first so many, or a list.

        Several fits to the same features can share `everywhere`, the number of rows that have each.
        """
        rows, size = len(features), len(vocabulary.keys)
        taught = np.arange(labelled) if isinstance(labelled, int) else labelled
        if everywhere is None:
            parts = np.array_split(np.arange(rows), threads)
            counts = in_parallel(lambda part: rows_with(features, part, size), parts, threads)
            everywhere = reduce(np.add, counts)
        totals = everywhere - rows_with(features, np.delete(np.arange(rows), taught), size)
        shares = [members[first::threads] for first in range(min(threads, len(members)))]
        leanings = in_parallel(lambda share: _leaning(features, share, totals), shares, threads)
        scales = _rarity(everywhere, rows) * np.repeat(KIND_SCALES, vocabulary.sizes)
        scales *= 1 + np.log(reduce(np.maximum, leanings))
        scales[: vocabulary.common_words] *= COMMON_WORD_SCALE
        return cls(scales**2, (_rarity(np.ones(1, np.float32), rows) * KIND_SCALES) ** 2)

    def matrix(self, found: Found, embeddings: Singles | None = None) -> Matrix:
        """Rows of length 1. Unknown n-grams take their share, so little evidence gives a mild answer."""
        known = feature_sums(found.features, self.squared_scales)
        unknown = reduce(np.add, (found.unknown.astype(np.float32) * self.squared_unknown).T)
        lengths = np.maximum(known + unknown, np.float32(1e-6))
        dense = np.full((len(known), 1), BIAS, np.float32)
        if embeddings is not None:
            dense = np.hstack([dense, embeddings], dtype=np.float32)
        return Matrix(found.features, 1 / np.sqrt(lengths), known / lengths, dense)


def members_of(rows: Indices, classes: Indices, count: int) -> list[Indices]:
    """Each class's rows, from pairs of a row and a class."""
    ends = np.cumsum(np.bincount(classes, minlength=count))
    return np.split(rows[np.argsort(classes, kind="stable")], ends[:-1])


def _rarity(counts: Singles, rows: int) -> Singles:
    rarity: Singles = (np.log((rows + 1) / (counts + 1)) + 1) ** np.float32(RARITY_POWER)
    return rarity


def _leaning(features: Ragged, members: Sequence[Indices], totals: Singles) -> Singles:
    """For each feature, naive Bayes's strongest odds for or against any of these classes."""
    most, least, mass = np.ones_like(totals), np.ones_like(totals), int(totals.sum(dtype=np.float64))
    for rows in members:
        share = (int(features.lengths[rows].sum()) + 1) / (mass + 2)
        smoothing = SMOOTHING / min(share, 1 - share)
        inside = rows_with(features, rows, len(totals))
        odds = (inside / share + smoothing) / ((totals - inside) / (1 - share) + smoothing)
        np.maximum(most, odds, out=most)
        np.minimum(least, odds, out=least)
    return np.maximum(most, 1 / least)


def rows_with(features: Ragged, rows: Indices, size: int) -> Singles:
    counts = np.zeros(size, np.int32)
    _count(features.values, features.offsets, rows, counts)
    return counts.astype(np.float32)


@kernel
def _count(features: Ids, offsets: Indices, rows: Indices, counts: Ids) -> None:
    for place in range(len(rows)):
        row, soon = rows[place], rows[min(place + 2, len(rows) - 1)]
        for ahead in range(offsets[soon], min(offsets[soon + 1], offsets[soon] + 256), 16):
            prefetch(features, ahead)
        for feature in features[offsets[row] : offsets[row + 1]]:
            counts[np.uint32(feature)] += 1
