"""Finding the rows that share a text's rarer words, among millions, without reading them again."""

import numpy as np

from textclf.cancelling import Cancelled, stop_if
from textclf.data.arrays import Indices, Strings, ranges, strings
from textclf.linear.keys import ABSENT, Ids, KeyIndex
from textclf.linear.words import WordReader, Words, blocks_of
from textclf.settings import Settings
from textclf.text.tokenizer import Tokenizer

MOST_VISITS = 200_000  # Rows that a search reads, rarest word first. The commonest words tell least.
MOST_BLOCK_ROWS = 50_000


class WordIndex:
    def __init__(self, texts: Strings, settings: Settings, cancelled: Cancelled = None) -> None:
        self._reader = WordReader(Tokenizer.from_settings(settings))
        keys, blocks = [], []
        for start in range(0, len(texts), MOST_BLOCK_ROWS):
            for block in blocks_of(texts.slice(start, MOST_BLOCK_ROWS), 1):
                stop_if(cancelled)
                words = self._reader.read(block)
                keys.append(words.keys)
                blocks.append((len(block), *_rows_by_word(words)))
        self._words = KeyIndex(np.concatenate(keys))
        counts = np.bincount(self._words.ids, np.concatenate([sizes for _, sizes, _ in blocks])).astype(
            np.int64
        )
        self._weights = np.log((len(texts) + 1) / (counts + 0.5)) ** 2
        self._offsets = np.concatenate([[0], counts.cumsum()])
        self._rows = np.empty(self._offsets[-1], np.int32)
        free, lengths, first = self._offsets[:-1].copy(), [], 0
        for ids in np.split(self._words.ids, np.cumsum(list(map(len, keys)))[:-1]):
            stop_if(cancelled)
            count, sizes, rows = blocks.pop(0)
            self._rows[ranges(free[ids], sizes)] = rows + first
            free[ids] += sizes
            lengths.append(np.bincount(rows, np.repeat(self._weights[ids], sizes), count))
            first += count
        self._lengths = np.sqrt(np.concatenate(lengths))

    def search(self, text: str, count: int) -> Indices:
        """The rows with the highest cosine over words weighed by their rarity, in no order."""
        words = self._words.find(self._reader.read(strings([text])).keys)
        words = words[words != ABSENT]
        words = words[np.argsort(-self._weights[words], kind="stable")]
        sizes = self._offsets[words + 1] - self._offsets[words]
        words = words[: np.searchsorted(sizes.cumsum(), MOST_VISITS) + 1]
        scores = np.zeros(len(self._lengths), np.float32)
        for word in words.tolist():
            scores[self._rows[self._offsets[word] : self._offsets[word + 1]]] += self._weights[word]
        rows = np.flatnonzero(scores > 0)
        if len(rows) <= count:
            return rows
        return rows[np.argpartition(-scores[rows] / self._lengths[rows], count)[:count]]


def _rows_by_word(words: Words) -> tuple[Indices, Ids]:
    """How many rows have each word, and those rows, word after word."""
    owners = np.repeat(np.arange(len(words.rows)), words.rows.lengths)
    pairs = np.sort(words.rows.values.astype(np.int64) << 32 | owners)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return np.bincount(pairs >> 32, minlength=len(words.keys)), pairs.astype(np.int32)
