"""Finding texts that are nearly the same, in about linear time.

A text is the set of its shingles: runs of five letters, or of two wide characters such as Chinese, without
case, spaces or punctuation. Similarity is the share of two texts' shingles that both have (Jaccard's index).
MinHash signatures, cut into bands, propose a few matches for a text, and those are then measured exactly.
"""

import unicodedata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textclf.auditing.watching import Watch
from textclf.data.arrays import Indices
from textclf.linear.alphabet import ROLE_BITS
from textclf.linear.compiling import in_parallel, inlined, kernel
from textclf.linear.lanes import prefetch
from textclf.linear.words import Words
from textclf.text.ragged import Ragged

NEAR = 0.7
NO_MATCH = -1
BANDS = (
    16  # Of four hashes, a byte each. Some band agrees for 99% of pairs at NEAR, and for nearly all above.
)
HASHES = 4 * BANDS
LEAST_AGREEING = 34  # Of the hashes, for a pair to be worth measuring. At NEAR, 45 are expected.
# These two bound the work for a text, however many others share its template.
MOST_IN_A_BUCKET = 16
MOST_MEASURED = 6
STEP_ROWS = 20_000
_FIRST_WIDE = 0x2E80 << ROLE_BITS
_ODD = 0x2545F4914F6CDD1D
Unsigned = NDArray[np.uint32]


class Shingled:
    def __init__(self, blocks: list[Words], threads: int, watch: Watch) -> None:
        parts = in_parallel(watch.checking(_spelled_and_signed), blocks, threads)
        spellings, signatures, sizes = zip(*parts, strict=True)
        self.signatures, self.sizes = np.concatenate(signatures), np.concatenate(sizes)
        letters, words = Ragged.concatenate(spellings), Ragged.concatenate([block.rows for block in blocks])
        first_word = start = 0
        for block in blocks:
            words.values[start : (start := start + len(block.rows.values))] += first_word
            first_word += len(block.keys)
        self.arrays = letters.values, letters.offsets, words.values, words.offsets


class NearIndex:
    """Some rows, among which others can find their nearest."""

    def __init__(self, texts: Shingled, watch: Watch) -> None:
        rows, longest = len(texts.sizes), int(texts.sizes.max(initial=0))
        self._texts, self._watch = texts, watch
        self._buckets = (
            np.full((BANDS, 1 << rows.bit_length()), NO_MATCH, np.int32),  # The latest row in each,
            np.empty((rows, BANDS), np.int32),  # and the one before each row.
        )
        self._scratch = (
            np.empty(longest + 1, np.int64),
            np.empty((2 << (2 * longest).bit_length(), 2), np.int64),
            np.empty((MOST_MEASURED, 2), np.int64),
        )

    def add(self, rows: Indices) -> None:
        self._visit(rows, search=False, add=True)

    def match(self, rows: Indices, *, add_unmatched: bool = False) -> tuple[Indices, NDArray[np.float64]]:
        """For each row in turn, the nearest that was added, if it is NEAR, and their similarity."""
        return self._visit(rows, search=True, add=add_unmatched)

    def _visit(self, rows: Indices, search: bool, add: bool) -> tuple[Indices, NDArray[np.float64]]:
        matches, similarities, texts = np.full(len(rows), NO_MATCH), np.zeros(len(rows)), self._texts
        signed = texts.signatures, texts.signatures.view(np.uint32), texts.sizes
        for start in range(0, len(rows), STEP_ROWS):
            self._watch.check()
            step = slice(start, start + STEP_ROWS)
            found = matches[step], similarities[step]
            _visit(texts.arrays, signed, self._buckets, rows[step], search, add, self._scratch, found)
        return matches, similarities


def _spelled_and_signed(block: Words) -> tuple[Ragged, NDArray[np.uint8], Indices]:
    """The words' letters, with none for punctuation; each text's signature; and its number of shingles."""
    spellings, rows = block.spellings, block.rows
    initials, initial_of = np.unique(
        spellings.values[spellings.offsets[:-1]] >> ROLE_BITS, return_inverse=True
    )
    counts = np.array([unicodedata.category(chr(code))[0] != "P" for code in initials.tolist()], bool)
    spellings = spellings.gather(spellings.offsets[:-1], spellings.lengths * counts[initial_of])
    letters_before = np.concatenate([[0], np.cumsum(spellings.lengths[rows.values])])
    shingles = np.empty(np.diff(letters_before[rows.offsets]).max(initial=0) + 1, np.int64)
    factors = np.random.default_rng(0).integers(2**32, size=HASHES, dtype=np.uint32) | np.uint32(1)
    signatures, sizes = np.empty((len(rows), HASHES), np.uint8), np.empty(len(rows), np.int64)
    texts = spellings.values, spellings.offsets, rows.values, rows.offsets
    _sign(texts, factors, shingles, np.empty(HASHES, np.uint32), signatures, sizes)
    return spellings, signatures, sizes


@inlined
def _scrambled(key: int) -> int:
    key *= _ODD
    return (key ^ (key >> 32 & 0xFFFFFFFF)) * _ODD


@kernel
def _shingle(texts: Any, row: int, shingles: Indices) -> int:
    """Writes the row's shingles as hashes, and counts them. A text too short for one is one by itself."""
    letters, spans, words, bounds = texts
    count = seen = last = window = 0
    for word in words[bounds[row] : bounds[row + 1]]:
        for letter in letters[spans[word] : spans[word + 1]]:
            window, seen = window << 12 ^ (letter * _ODD >> 52 & 0xFFF), seen + 1
            if letter >= _FIRST_WIDE and last >= _FIRST_WIDE:
                shingles[count], count = _scrambled(last << 32 | letter), count + 1
            elif seen >= 5:
                shingles[count], count = _scrambled(window << 4 | 1), count + 1
            last = letter
    if seen and not count:
        shingles[0], count = _scrambled(window * _ODD + last), 1
    return count


@kernel
def _sign(
    texts: Any, factors: Unsigned, shingles: Indices, least: Unsigned, signatures: Any, sizes: Any
) -> None:
    for row in range(len(sizes)):
        sizes[row] = _shingle(texts, row, shingles)
        for lane in range(len(least)):
            least[lane] = 0xFFFFFFFF
        last = sizes[row] - 1
        for at in range(0, last + 1, 4):  # Several at once, since storing the least is the slow part.
            a, b = np.uint32(shingles[at] >> 32), np.uint32(shingles[min(at + 1, last)] >> 32)
            c = np.uint32(shingles[min(at + 2, last)] >> 32)
            d = np.uint32(shingles[min(at + 3, last)] >> 32)
            for lane in range(len(least)):
                factor = factors[lane]
                firsts = min(np.uint32(a * factor), np.uint32(b * factor))
                least[lane] = min(least[lane], firsts, min(np.uint32(c * factor), np.uint32(d * factor)))
        for lane in range(len(least)):
            signatures[row, lane] = least[lane] * np.uint32(0x9E3779B1) >> 24


@kernel
def _measure(texts: Any, pair: tuple[int, int], size: int, shingles: Indices, table: Any) -> float:
    """Each slot of the table has a shingle, and a bit for each of the two texts that has it."""
    mask, either, both = 1, 0, 0
    while mask < 3 * size // 2:
        mask = 2 * mask + 1
    for slot in range(mask + 1):
        table[slot, 1] = 0
    for side in range(2):
        for shingle in shingles[: _shingle(texts, pair[side], shingles)]:
            slot = shingle >> 32 & mask
            while table[slot, 1] and table[slot, 0] != shingle:
                slot = (slot + 1) & mask
            before = table[slot, 1]
            either, both = either + (before == 0), both + (before == 1 and side == 1)
            table[slot, 0], table[slot, 1] = shingle, before | 1 << side
    return both / either


@kernel
def _visit(
    texts: Any, signed: Any, buckets: Any, rows: Indices, search: bool, add: bool, scratch: Any, found: Any
) -> None:
    (signatures, bands, sizes), (latest, earlier) = signed, buckets
    (shingles, table, proposed), (matches, similarities) = scratch, found
    mask = latest.shape[1] - 1
    for place in range(len(rows)):
        row, count = rows[place], 0
        soon, later = rows[min(place + 2, len(rows) - 1)], rows[min(place + 4, len(rows) - 1)]
        for band in range(BANDS):  # Buckets lie all over memory, so they are fetched early.
            prefetch(latest[band], _scrambled(int(bands[later, band])) >> 32 & mask)
            head = np.int64(latest[band, _scrambled(int(bands[soon, band])) >> 32 & mask])
            prefetch(signatures, head)
            prefetch(earlier, head)
        for band in range(BANDS if search and sizes[row] else 0):
            other = latest[band, _scrambled(int(bands[row, band])) >> 32 & mask]
            for _ in range(MOST_IN_A_BUCKET):
                if other == NO_MATCH:
                    break
                agreeing = 0
                for lane in range(HASHES):
                    agreeing += signatures[row, lane] == signatures[other, lane]
                if agreeing >= LEAST_AGREEING:
                    count = _propose(proposed, count, other, agreeing)
                other = earlier[other, band]
        for rank in range(count):
            other = proposed[rank, 0]
            similarity = _measure(texts, (row, other), sizes[row] + sizes[other], shingles, table)
            if similarity >= NEAR and similarity > similarities[place]:
                matches[place], similarities[place] = other, similarity
        for band in range(BANDS if add and sizes[row] and matches[place] == NO_MATCH else 0):
            slot = _scrambled(int(bands[row, band])) >> 32 & mask
            earlier[row, band], latest[band, slot] = latest[band, slot], row


@inlined
def _propose(proposed: Any, count: int, row: int, agreeing: int) -> int:
    """Keeps the rows that agree most, each once, and counts them."""
    weakest = 0
    for rank in range(count):
        if proposed[rank, 0] == row:
            return count
        if proposed[rank, 1] < proposed[weakest, 1]:
            weakest = rank
    if count < len(proposed):
        weakest, count = count, count + 1
    elif agreeing <= proposed[weakest, 1]:
        return count
    proposed[weakest, 0], proposed[weakest, 1] = row, agreeing
    return count
