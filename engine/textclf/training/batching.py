"""Which rows go together. Batch order follows from the seed and the epoch alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from textclf.analysis.problem import Floats, Targets
from textclf.data.arrays import Indices

POOL_BATCHES = 100  # Rows are sorted by length within pools of this many batches.
LENGTH_JITTER = 0.02  # So that small sets do not get the same batches every epoch.
TELLING_LENGTH = 0.1  # The share of the variance in length that, explained by class, makes sorting unsafe.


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
    def __init__(self, lengths: Indices, targets: Targets, batch_size: int, seed: int) -> None:
        self._lengths, self._batch_size, self._seed = lengths, batch_size, seed
        self._classes: Indices = targets if targets.ndim == 1 else np.minimum(targets.sum(axis=1), 1)
        self._mix_classes = _explained_by_class(np.log(lengths), self._classes) > TELLING_LENGTH

    def for_epoch(self, epoch: int) -> Indices:
        """Every row once. Each run of `batch_size` is a batch, shortest row first; the last may be short."""
        random = np.random.default_rng([self._seed, epoch])
        size, rows = self._batch_size, random.permutation(len(self._lengths))
        rows, left_over = np.split(rows, [len(rows) // size * size])
        keys: Floats = self._lengths[rows] * (1 + LENGTH_JITTER * random.standard_normal(len(rows)))
        if self._mix_classes:
            # Sorting by length would sort by class, so sort by each row's place within its own class.
            keys = _quantile_within(keys, self._classes[rows], random)
        rows = rows[np.lexsort((keys, np.arange(len(rows)) // (size * POOL_BATCHES)))]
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


def _explained_by_class(values: Floats, classes: Indices) -> float:
    counts = np.bincount(classes)
    means = np.bincount(classes, values) / np.maximum(counts, 1)
    return float(means[classes].var() / values.var()) if values.var() > 1e-9 else 0.0


def _quantile_within(values: Floats, classes: Indices, random: np.random.Generator) -> Floats:
    counts = np.bincount(classes)
    places = np.empty(len(values))
    places[np.lexsort((values, classes))] = np.arange(len(values))
    places += random.random(len(values)) - (counts.cumsum() - counts)[classes]
    places /= counts[classes]
    return places
