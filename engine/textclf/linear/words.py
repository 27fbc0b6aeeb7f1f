"""From Arrow's UTF-8 to hashed words, and from those to the keys of their n-grams.

Saved models hold these keys, so a change to the hashing is a change of format.
"""

import html
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from textclf.data.arrays import Indices, Strings, chunks, strings
from textclf.linear.alphabet import LETTER, MARK, ROLE_BITS, SPACE, SYLLABLE, SYMBOL, Alphabet
from textclf.linear.compiling import inlined, kernel
from textclf.linear.keys import ABSENT, Ids, KeyIndex, Keys
from textclf.linear.memory import using_up
from textclf.text.cleaning import strip_markup
from textclf.text.ragged import Ragged
from textclf.text.tokenizer import Tokenizer

BLOCK_BYTES = (2**15, 2**21)  # The least text that is worth a thread, and the most that one takes at a time.
LONGEST_SPELLING = 24  # Letters past these give no n-grams, so a run of noise costs no more than a word.
_ODD = 0x2545F4914F6CDD1D
_PHRASE, _PIECE, _EDGE = 0x2E4C6A88, 0x3D5B7997, 0x4C6A88A6  # Seeds.
_ASCII = 128
# A bit for each role of a token and of the next glyph, set where the glyph is part of that token.
_JOINS = sum(
    1 << (token << ROLE_BITS | glyph)
    for token, glyph in ((LETTER, LETTER), (LETTER, MARK), (MARK, MARK), (SYMBOL, MARK), (SYLLABLE, MARK))
)
Bytes = NDArray[np.uint8]
_alphabet_of = lru_cache(maxsize=8)(Alphabet)


@dataclass(frozen=True)
class Words:
    """Some texts, each as a list of positions among their distinct words."""

    keys: Keys  # Odd for a syllable of a script that is written without spaces.
    spellings: Ragged
    rows: Ragged

    def room_for_phrases(self) -> int:
        """A pair and a triple for each word. Room that is never written to takes no memory."""
        return 2 * len(self.rows.values)

    def phrases(self, room: Keys | None = None) -> tuple[Keys, Indices]:
        """Each text's pairs of words and triples of syllables, and the offsets between texts."""
        keys = np.empty(self.room_for_phrases(), np.int64) if room is None else room
        offsets = np.zeros(len(self.rows) + 1, np.int64)
        _hash_phrases(self.keys, self.rows.values, self.rows.offsets, keys, offsets)
        return keys[: offsets[-1]], offsets


def pieces_of(spellings: Ragged, shortest: int, longest: int) -> tuple[Keys, Indices]:
    """Each word's character n-grams, with its edges as characters, and the offsets between words."""
    keys = np.empty((len(spellings.values) + 2 * len(spellings)) * max(longest - shortest + 1, 0), np.int64)
    offsets = np.zeros(len(spellings) + 1, np.int64)
    _hash_pieces(spellings.values, spellings.offsets, shortest, longest, keys, offsets)
    return keys[: offsets[-1]], offsets


class WordReader:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, self._alphabet = tokenizer, _alphabet_of(tokenizer)
        self._stop_words: KeyIndex | None = None
        if tokenizer.stop_words:
            cases = (str.lower, str.title, str.upper)
            listed = self.read(strings([case(word) for word in tokenizer.stop_words for case in cases]))
            whole = listed.rows.take(np.flatnonzero(listed.rows.lengths == 1))
            self._stop_words = KeyIndex(listed.keys[whole.values])

    def read_blocks(self, texts: Strings, threads: int) -> list[Words]:
        return using_up(self.read, blocks_of(texts, threads), threads)

    def read(self, texts: Strings) -> Words:
        data, bounds = _buffers(self._without_markup(texts))
        glyphs, most_letters = self._glyphs_for(data)
        letters, keys = np.empty(most_letters, np.int32), np.empty(most_letters + 1, np.int64)
        starts, offsets = np.empty(most_letters + 1, np.int64), np.zeros(len(bounds), np.int64)
        _split(data, bounds, glyphs.values, glyphs.offsets, letters, starts, keys, offsets)
        index = KeyIndex(keys[1 : offsets[-1] + 1])
        first, after = starts[index.firsts], starts[index.firsts + 1]
        spellings = Ragged(letters, starts).gather(first, np.minimum(after - first, LONGEST_SPELLING))
        rows = Ragged(index.ids, offsets)
        if self._stop_words:
            kept = (self._stop_words.find(index.keys) == ABSENT)[rows.values]
            rows = Ragged.from_lengths(rows.values[kept], rows.count(kept))
        return Words(index.keys, spellings, rows)

    def _without_markup(self, texts: Strings) -> Strings:
        wanted = self._tokenizer
        texts = strip_markup(texts, wanted.strip_html, wanted.strip_urls, wanted.strip_emails)
        return strings([html.unescape(text) for text in texts.to_pylist()]) if wanted.strip_html else texts

    def _glyphs_for(self, data: Bytes) -> tuple[Ragged, int]:
        """The glyphs of each code point that occurs, and at least how many there are in all."""
        highest_byte = data.max(initial=0)
        counts = np.zeros(
            _ASCII if highest_byte < 0x80 else 0x10000 if highest_byte < 0xF0 else 0x110000, int
        )
        highest = _count_beyond_ascii(data, counts) if len(counts) > _ASCII else _ASCII - 1
        counts = counts[: highest + 1]
        present = [*range(_ASCII), *np.flatnonzero(counts > 0).tolist()]
        glyphs = list(map(self._alphabet.__getitem__, present))
        lengths = np.zeros_like(counts)
        lengths[present] = list(map(len, glyphs))
        table = Ragged.from_lengths(np.fromiter(chain.from_iterable(glyphs), np.int32), lengths)
        return table, len(data) + int(counts @ lengths)


def blocks_of(texts: Strings, threads: int) -> list[Strings]:
    """At least one block of whole texts, each a single array and of about the same size."""
    parts = chunks(texts.cast(pa.large_string())) or [strings([])]
    bounds = np.cumsum(np.concatenate([[0], *(np.diff(_buffers(part)[1]) for part in parts)]))
    whole, size = pa.chunked_array(parts), int(bounds[-1])
    rounds = size // (BLOCK_BYTES[1] * threads) + 1
    count = min(rounds * threads, size // BLOCK_BYTES[0] + 1)
    cuts = np.searchsorted(bounds, np.arange(count) * size // count).tolist()
    return [_joined(whole.slice(start, stop - start)) for start, stop in pairwise([*cuts, len(whole)])]


def _joined(texts: Strings) -> Strings:
    """As a single array, which is a copy only if they lie in several."""
    parts = chunks(texts) or [strings([])]
    return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)


def _buffers(texts: Strings) -> tuple[Bytes, Indices]:
    if not len(texts):
        texts = strings([])
    _, offsets, content = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(texts) + 1, texts.offset * 8)
    data = np.frombuffer(content or b"", np.uint8)[bounds[0] : bounds[-1]]
    data.flags.writeable = False  # Only some buffers are, and numba would compile for each kind.
    return data, bounds - bounds[0]


@inlined
def _mix(key: int, value: int) -> int:
    key = (key ^ value) * _ODD
    return key ^ ((key >> 32) & 0xFFFFFFFF)


@inlined
def _decode(data: Bytes, at: int) -> tuple[int, int]:
    """The code point that starts here, and where the next one does."""
    lead = data[np.uint64(at)] + 0
    if lead < 0x80:
        return lead, at + 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    code_point = lead & (0x7F >> size)
    for place in range(at + 1, min(at + size, len(data))):
        code_point = code_point << 6 | data[place] & 0x3F
    return min(code_point, 0x10FFFF), at + size


@kernel
def _count_beyond_ascii(data: Bytes, counts: Indices) -> int:
    at, highest = 0, _ASCII - 1
    while at < len(data):
        code_point, at = _decode(data, at)
        if code_point >= _ASCII:
            counts[code_point] += 1
            highest = max(highest, code_point)
    return highest


@kernel
def _split(
    data: Bytes,
    bounds: Indices,
    glyphs: Ids,
    spans: Indices,
    letters: Ids,
    starts: Indices,
    keys: Keys,
    offsets: Indices,
) -> None:
    """Writes each token's letters, where they start, and its key (from 1).

    A branch at the end of each word would be mispredicted, so a space is written too, and then written over.
    """
    tokens = written = key = 0
    for row in range(len(bounds) - 1):
        at, end, before = bounds[row], bounds[row + 1], SPACE
        while at < end:
            code_point, at = _decode(data, at)
            place, last = spans[np.uint64(code_point)], spans[np.uint64(code_point + 1)]
            while place < last:
                glyph, place = glyphs[np.uint64(place)], place + 1
                role = glyph & (1 << ROLE_BITS) - 1
                joins = _JOINS >> (before << ROLE_BITS | role) & 1
                visible = role != SPACE
                before = role + (before - role) * joins
                key = _mix(key & -joins, glyph)
                starts[np.uint64(tokens)] = written
                tokens += visible & ~joins
                keys[np.uint64(tokens * visible)] = key & ~1 | (before == SYLLABLE)
                letters[np.uint64(written)] = glyph
                written += visible
        offsets[row + 1] = tokens
    starts[tokens] = written


@kernel
def _hash_phrases(word_keys: Keys, words: Ids, bounds: Indices, keys: Keys, offsets: Indices) -> None:
    count = 0
    for row in range(len(bounds) - 1):
        previous, last_pair, syllables = _EDGE, 0, 0
        for place in range(bounds[row], bounds[row + 1]):
            word = word_keys[words[place]]
            pair = _mix(_mix(_PHRASE, previous), word)
            keys[count] = pair
            keys[count + 1] = _mix(last_pair, word)
            syllables = (syllables + 1) * (word & 1)
            count += 1 + (syllables >= 3)
            previous, last_pair = word, pair
        offsets[row + 1] = count


@kernel
def _hash_pieces(
    letters: Ids, bounds: Indices, shortest: int, longest: int, keys: Keys, offsets: Indices
) -> None:
    count = 0
    for word in range(len(bounds) - 1):
        first, end = bounds[word], bounds[word + 1]
        if end - first > 1:  # A single character has no parts.
            for start in range(first - 1, end):
                key = _PIECE
                for place in range(start, min(start + longest, end + 1)):
                    key = _mix(key, letters[place] if first <= place < end else _EDGE)
                    if place - start + 1 >= shortest:
                        keys[count] = key
                        count += 1
        offsets[word + 1] = count
