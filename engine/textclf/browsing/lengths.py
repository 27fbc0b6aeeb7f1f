"""How long texts are in tokens, and how many lose their end."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from textclf.data.arrays import Indices


@dataclass(frozen=True)
class Histogram:
    """Bin i holds the lengths from i * width + 1 to (i + 1) * width; the outer bins also hold the rest."""

    width: int
    counts: list[int]
    first_cut: int  # The first bin whose texts are all cut; past the last bin if there is none.


@dataclass(frozen=True, eq=False)
class Lengths:
    rows_by_length: Indices
    max_tokens: int  # 0 never cuts.

    @staticmethod
    def of(lengths: Indices, max_tokens: int) -> "Lengths":
        return Lengths(np.bincount(lengths), max_tokens)

    @property
    def longest(self) -> int:
        return len(self.rows_by_length) - 1

    @property
    def share_cut(self) -> float:
        cut = self.rows_by_length[self.max_tokens + 1 :].sum() if self.max_tokens else 0
        return float(cut / self.rows_by_length.sum())

    def quantile(self, share: float) -> int:
        running = np.cumsum(self.rows_by_length)
        return int(np.searchsorted(running, share * running[-1]))

    def histogram(self, most_bins: int) -> Histogram:
        """Scaled to the usual texts, so that one enormous text does not push the rest into one bin."""
        usual = self.quantile(0.99)
        if self.max_tokens:
            usual = min(usual, 3 * self.max_tokens)
        width = max(1, ceil(min(self.longest, usual * 1.25) / most_bins))
        bins = max(1, min(most_bins, ceil(self.longest / width)))
        bin_of = np.clip((np.arange(self.longest + 1) - 1) // width, 0, bins - 1)
        counts = np.bincount(bin_of, self.rows_by_length, bins).astype(np.int64)
        return Histogram(width, counts.tolist(), ceil(self.max_tokens / width) if self.max_tokens else bins)
