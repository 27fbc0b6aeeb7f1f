"""Which rows go together. Batch order follows from the seed and the epoch alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from textclf.analysis.problem import Targets
from textclf.data.arrays import Indices

POOL_BATCHES = 100  # Rows are sorted by length within pools of this many batches.
LENGTH_JITTER = 0.02  # So that small sets do not get the same batches every epoch.
LENGTH_BANDS = 8
# The share of the doubt about a row's class that its length may remove, without and with batch norm.
TELLING_LENGTH = (0.1, 0.015)


@dataclass(frozen=True)
class Span:
    """Rows `start` to `stop` of an order, padded to `width` tokens."""

    start: int
    stop: int
    width: int
    padded: bool

    @staticmethod
    def over(rising_lengths: Indices, start: int, stop: int) -> "Span":
        width = int(rising_lengths[stop - 1])
        return Span(start, stop, width, padded=int(rising_lengths[start]) < width)


class BatchOrder:
    def __init__(
        self, lengths: Indices, targets: Targets, batch_size: int, seed: int, batch_norm: bool = False
    ) -> None:
        self._lengths, self._batch_size, self._seed = lengths, batch_size, seed
        classes = targets if targets.ndim == 1 else np.minimum(targets.sum(axis=1), 1)
        # Sorting by such a length would sort by class, which batch norm above all cannot bear. The batches
        # are then random, and only their shards are of like length.
        is_telling = _class_told_by_length(lengths, classes) > TELLING_LENGTH[batch_norm]
        self._pool_batches = 1 if is_telling else POOL_BATCHES

    def for_epoch(self, epoch: int) -> Indices:
        """Every row once. Each run of `batch_size` is a batch, shortest row first; the last may be short."""
        random = np.random.default_rng([self._seed, epoch])
        size, rows = self._batch_size, random.permutation(len(self._lengths))
        rows, left_over = np.split(rows, [len(rows) // size * size])
        keys = self._lengths[rows] * (1 + LENGTH_JITTER * random.standard_normal(len(rows)))
        rows = rows[np.lexsort((keys, np.arange(len(rows)) // (size * self._pool_batches)))]
        batches = random.permutation(rows.reshape(-1, size))
        rows = np.concatenate([batches.ravel(), left_over])
        return rows[np.lexsort((self._lengths[rows], np.arange(len(rows)) // size))]


@dataclass(frozen=True)
class Sharding:
    """Cuts a batch into shards, each padded by itself: to share out work, save padding or fit memory."""

    threads: int
    worthwhile_tokens: int  # A shard's overhead is worth paying to move or save this many tokens.
    most_rows: int

    def cut(self, lengths: Indices, start: int, stop: int, threads: int = 0) -> list[Span]:
        """`lengths` must rise from `start` to `stop`. The longest rows come first in the result."""
        if stop - start == 1:
            return [Span.over(lengths, start, stop)]
        threads = threads or self.threads
        rows, width = stop - start, int(lengths[stop - 1])
        middle = start + max(rows * (threads // 2) // threads if threads > 1 else rows // 2, 1)
        if (
            rows > self.most_rows
            or (threads > 1 and (middle - start) * width > self.worthwhile_tokens)
            or self._wastes_padding(lengths[start:stop], width)
        ):
            longer = self.cut(lengths, middle, stop, threads - threads // 2)
            return longer + self.cut(lengths, start, middle, max(threads // 2, 1))
        return [Span.over(lengths, start, stop)]

    def _wastes_padding(self, lengths: Indices, width: int) -> bool:
        tokens = int(lengths.sum())
        return len(lengths) * width - tokens > max(tokens // 2, 4 * self.worthwhile_tokens)


def scoring_spans(lengths: Indices, most_tokens: int) -> Iterator[Span]:
    """Batches over rising `lengths`, longest first, of at most `most_tokens` once padded, or of one row."""
    stop = len(lengths)
    while stop:
        width = int(lengths[stop - 1])
        start = max(stop - max(most_tokens // width, 1), 0)
        yield Span.over(lengths, start, stop)
        stop = start


def _class_told_by_length(lengths: Indices, classes: Indices) -> float:
    """Mutual information, less what chance would give, as a share of the classes' entropy."""
    bands = np.searchsorted(np.quantile(lengths, np.arange(1, LENGTH_BANDS) / LENGTH_BANDS), lengths)
    by_class, by_band, joint = (
        _entropy(each) for each in (classes, bands, classes.astype(np.int64) * LENGTH_BANDS + bands)
    )
    return (by_class + by_band - joint) / by_class if by_class else 0.0


def _entropy(values: Indices) -> float:
    """With Miller and Madow's correction for a small sample."""
    shares = np.unique_counts(values).counts / len(values)
    return float(-(shares * np.log(shares)).sum() + (len(shares) - 1) / (2 * len(values)))
