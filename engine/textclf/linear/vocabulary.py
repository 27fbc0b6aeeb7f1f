"""Which n-grams are features, and the features of each text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from textclf.data.arrays import Indices, Mask
from textclf.linear.compiling import kernel
from textclf.linear.keys import ABSENT, Ids, KeyIndex, Keys
from textclf.linear.memory import using_up
from textclf.linear.words import Words, pieces_of
from textclf.text.ragged import Ragged

WORD, PHRASE, PIECE = KINDS = range(3)
SHORTEST_PIECE = 3
# A word seen this often has evidence enough of its own. Most of a large corpus is then never spelled out.
COMMON_WORD_COUNT = 3000
WORD_PRIORITY = 10  # Where room is short, a word's many pieces must not crowd out words themselves.


@dataclass(frozen=True)
class Found:
    """The features of some texts."""

    features: Ragged  # None twice in a row.
    unknown: NDArray[np.int32]  # For each text and kind, how many n-grams are not features.
    understood: Mask

    @staticmethod
    def join(parts: list["Found"]) -> "Found":
        """Empties the list as it goes, so that the features are never in memory twice."""
        lengths = np.concatenate([part.features.lengths for part in parts])
        whole = Found(
            Ragged.from_lengths(np.empty(lengths.sum(), np.int32), lengths),
            np.concatenate([part.unknown for part in parts]),
            np.concatenate([part.understood for part in parts]),
        )
        ends = np.cumsum([len(part.features.values) for part in parts])
        places = iter(np.split(whole.features.values, ends[:-1]))
        using_up(lambda part: np.copyto(next(places), part.features.values), parts, 1)
        return whole


class Vocabulary:
    """Words, then phrases, then pieces of words: each with its commonest first, close in memory."""

    def __init__(self, keys: Keys, sizes: Indices, common_words: int, longest_piece: int) -> None:
        self.keys, self.sizes, self.common_words, self.longest_piece = (
            keys,
            sizes,
            common_words,
            longest_piece,
        )
        self._index = KeyIndex(keys, slots_a_key=4)  # Many searches fail, and an empty slot ends one.

    @classmethod
    def fit(cls, blocks: Sequence[Words], most_features: int, longest_piece: int) -> Self:
        phrases = _phrase_tally(blocks)  # First, while least else is in memory.
        words, pieces = _word_and_piece_tallies(blocks, longest_piece)
        tallies = words, phrases, pieces
        keys, counts = map(np.concatenate, zip(*tallies, strict=True))
        kinds = np.repeat(KINDS, [len(tally[0]) for tally in tallies])
        kept = _commonest(counts * np.where(kinds == WORD, WORD_PRIORITY, 1), most_features)
        kept = kept[np.argsort(kinds[kept].astype(np.uint8), kind="stable")]
        common_words = int((counts[kept[kinds[kept] == WORD]] >= COMMON_WORD_COUNT).sum())
        return cls(keys[kept], np.bincount(kinds[kept], minlength=len(KINDS)), common_words, longest_piece)

    def find(self, words: Words) -> Found:
        rows, word_ids = words.rows, self._index.find(words.keys)
        letters = words.spellings.lengths * ((word_ids == ABSENT) | (word_ids >= self.common_words))
        spellings = words.spellings.gather(words.spellings.offsets[:-1], letters)
        piece_keys, piece_offsets = pieces_of(spellings, SHORTEST_PIECE, self.longest_piece)
        phrase_keys, phrase_offsets = words.phrases()
        room = len(phrase_keys) + int(
            np.bincount(rows.values, minlength=len(word_ids)) @ (np.diff(piece_offsets) + 1)
        )
        features, offsets = np.empty(room + 1, np.int32), np.zeros(len(rows) + 1, np.int64)
        unknown, understood = np.zeros((len(rows), len(KINDS)), np.int32), np.zeros(len(rows), bool)
        _collect(
            (rows.values, rows.offsets),
            word_ids,
            (self._index.find(piece_keys), piece_offsets),
            (self._index.find(phrase_keys), phrase_offsets),
            (np.zeros(len(word_ids), np.int32), np.zeros(len(self.keys) + 1, np.int32)),
            (features, offsets),
            unknown,
            understood,
        )
        features.resize(offsets[-1], refcheck=False)  # A slice would keep all the room.
        return Found(Ragged(features, offsets), unknown, understood)


Tally = tuple[Keys, NDArray[Any]]


def _word_and_piece_tallies(blocks: Sequence[Words], longest_piece: int) -> tuple[Tally, Tally]:
    words = KeyIndex(np.concatenate([block.keys for block in blocks]))
    in_blocks = [np.bincount(block.rows.values, minlength=len(block.keys)) for block in blocks]
    word_counts = np.bincount(words.ids, np.concatenate(in_blocks))
    spelled = np.flatnonzero(word_counts < COMMON_WORD_COUNT)
    firsts, starts = words.firsts[spelled], np.cumsum([0, *map(len, in_blocks)])[:-1]
    shares = zip(blocks, np.split(firsts, np.searchsorted(firsts, starts[1:])), starts, strict=True)
    spellings = Ragged.concatenate([block.spellings.take(own - start) for block, own, start in shares])
    piece_keys, offsets = pieces_of(spellings, SHORTEST_PIECE, longest_piece)
    pieces = KeyIndex(piece_keys)
    piece_counts = np.bincount(pieces.ids, np.repeat(word_counts[spelled], np.diff(offsets)))
    return (words.keys, word_counts), (pieces.keys, piece_counts)


def _phrase_tally(blocks: Sequence[Words]) -> Tally:
    """Those that recur. Most do not, and for such keys sorting beats a hash table in time and in memory."""
    keys, count = np.empty(sum(block.room_for_phrases() for block in blocks), np.int64), 0
    for block in blocks:
        count += len(block.phrases(keys[count:])[0])
    keys = keys[:count]
    keys.sort()
    repeats = np.zeros(count + 1, bool)
    np.equal(keys[1:], keys[:-1], out=repeats[1:-1])
    firsts, lasts = np.flatnonzero(repeats[1:] != repeats[:-1]).reshape(-1, 2).T
    return keys[firsts], lasts - firsts + 1


def _commonest(counts: NDArray[Any], most: int) -> Indices:
    most_counted = np.iinfo(np.uint16).max  # NumPy sorts 16 bits in linear time.
    rarity = most_counted - np.minimum(counts, most_counted).astype(np.uint16)
    return np.argsort(rarity, kind="stable")[: min(most, np.count_nonzero(counts))]


Lists = tuple[Ids, Indices]


@kernel
def _collect(
    texts: Lists,
    word_ids: Ids,
    pieces: Lists,
    phrases: Lists,
    last_seen: tuple[Ids, Ids],
    found: Lists,
    unknown: Ids,
    understood: Mask,
) -> None:
    """Writes every feature, and keeps it if it is known and new to the text: a branch would be slower."""
    (words, bounds), (piece_ids, piece_bounds), (phrase_ids, phrase_bounds) = texts, pieces, phrases
    (word_seen, feature_seen), (features, offsets) = last_seen, found
    count = 0

    def add(ids: Ids, start: int, stop: int, count: int, row: int, kind: int) -> int:
        absent = 0
        for place in range(start, stop):
            feature = ids[np.uint64(place)]
            features[np.uint64(count)] = feature
            count += (feature != ABSENT) & (feature_seen[np.uint64(feature + 1)] <= row)
            feature_seen[np.uint64(feature + 1)] = row + 1
            absent += feature == ABSENT
        unknown[row, kind] += absent
        return count

    for row in range(len(bounds) - 1):
        for place in range(bounds[row], bounds[row + 1]):
            word = words[place]
            if word_seen[word] <= row:
                word_seen[word] = row + 1
                understood[row] |= word_ids[word] != ABSENT
                count = add(word_ids, word, word + 1, count, row, WORD)
                count = add(piece_ids, piece_bounds[word], piece_bounds[word + 1], count, row, PIECE)
        count = add(phrase_ids, phrase_bounds[row], phrase_bounds[row + 1], count, row, PHRASE)
        offsets[row + 1] = count
