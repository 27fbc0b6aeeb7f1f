"""Cleaning and tokenising, for any script.

Arrow cleans the texts and splits them at spaces. The pattern then runs once for each distinct piece, which
is a small share of all pieces, and Arrow spreads the results back over the texts.
"""

import html
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from numpy.typing import NDArray

from textclf.analysis.scores import Record
from textclf.data.arrays import Strings, chunks, encode, to_numpy
from textclf.errors import DataError
from textclf.settings import Settings
from textclf.text.cleaning import strip_markup
from textclf.text.ragged import Ragged

BLOCK_ROWS = 20_000

# Scripts written without spaces get a token a character, each with its combining marks.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Yi}\p{Line_Break=Complex_Context}]"
_LETTERS = rf"[[\p{{L}}\p{{M}}]--{UNSPACED}]+|(?={UNSPACED})\X"
TOKEN = {
    "unicode": regex.compile(rf"[\w--{UNSPACED}]+|(?![\s\p{{Cc}}\p{{Cf}}])\X", regex.V1),
    "words": regex.compile(rf"[\w--{UNSPACED}]+|(?={UNSPACED})\X", regex.V1),
    "letters": regex.compile(_LETTERS, regex.V1),
    "joined_letters": regex.compile(_LETTERS, regex.V1),
}
NOT_LETTER = regex.compile(r"[^\p{L}\p{M}\s]+")
_PIECE = regex.compile(r"\S+")
DIGIT = regex.compile(r"\d")
# Curly quotes become straight; soft hyphens and variation selectors do not make a word another word.
SAME = str.maketrans("‘’“”", "''\"\"", "\u00ad\ufe0e\ufe0f")


@dataclass(frozen=True)
class Tokenised:
    words: list[str]  # Each distinct token.
    rows: Ragged  # Each text, as positions in `words`.


class Tokenizer(Record):
    lowercase: bool
    strip_html: bool
    strip_urls: bool
    strip_emails: bool
    digits: str
    pattern: str
    stop_words: frozenset[str]  # Saved in full, so that prediction needs no scikit-learn.

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        stop_words = {word.lower() for word in settings.extra_stop_words}
        if settings.stop_words:
            from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

            stop_words |= ENGLISH_STOP_WORDS
        shared = settings.model_dump(include=set(cls.model_fields) - {"stop_words"})
        return cls(**shared, pattern=settings.tokenizer, stop_words=frozenset(stop_words))

    def normalise(self, text: str) -> str:
        if not text.isascii():
            text = unicodedata.normalize("NFKC", text.translate(SAME))
        return text.lower() if self.lowercase else text

    def change_digits(self, text: str) -> str:
        return text if self.digits == "keep" else DIGIT.sub("0" if self.digits == "zero" else "", text)

    def tokenise(self, texts: Strings) -> Tokenised:
        positions: dict[str, int] = {}
        blocks = [self._tokenise_block(block, positions) for block in _blocks(texts)]
        return Tokenised(list(positions), Ragged.concatenate(blocks))

    def locate(self, text: str) -> Iterator[tuple[str, int, int]]:
        """The tokens of a text without markup, each with where it starts and ends there."""
        for piece in _PIECE.finditer(text):
            tokens, start = self._split(piece[0]), piece.start()
            if len(tokens) == 1 and len(tokens[0]) == len(piece[0]):
                yield tokens[0], *piece.span()
                continue
            changed = [self.change_digits(self.normalise(character)) for character in piece[0]]
            whole, ends, after = "".join(changed), list(accumulate(map(len, changed))), 0
            for token in tokens:
                if (first := whole.find(token, after)) < 0:  # Characters were joined to make it.
                    yield token, min(start + bisect_right(ends, after), piece.end() - 1), piece.end()
                else:
                    after = first + len(token)
                    yield token, start + bisect_right(ends, first), start + bisect_right(ends, after - 1) + 1

    def _tokenise_block(self, texts: Strings, positions: dict[str, int]) -> Ragged:
        texts = strip_markup(texts, self.strip_html, self.strip_urls, self.strip_emails)
        pieces = pc.utf8_split_whitespace(texts)
        distinct, piece_of = encode(pieces.flatten())
        tokens = [self._split(piece) for piece in distinct]
        flat = (positions.setdefault(token, len(positions)) for token in chain.from_iterable(tokens))
        lengths: NDArray[np.int64] = np.fromiter(map(len, tokens), np.int64, len(tokens))
        by_piece = Ragged.from_lengths(np.fromiter(flat, np.int32), lengths).take(piece_of)
        return Ragged(by_piece.values, by_piece.offsets[to_numpy(pieces.offsets)])

    def _split(self, piece: str) -> list[str]:
        piece = self.normalise(html.unescape(piece) if self.strip_html else piece)
        if piece.isascii() and piece.isalpha():
            tokens = [piece]
        else:
            piece = self.change_digits(piece)
            if self.pattern == "joined_letters":
                piece = NOT_LETTER.sub("", piece)
            tokens = TOKEN[self.pattern].findall(piece)
        return (
            [token for token in tokens if token.lower() not in self.stop_words] if self.stop_words else tokens
        )


def require_tokens(lengths: NDArray[np.int64], advice: str) -> None:
    """`lengths` are those of the training texts."""
    if (emptied := int((lengths == 0).sum())) * 2 > len(lengths) or not len(lengths):
        cause = f"{emptied:,} of {len(lengths):,} training rows have no tokens"
        raise DataError("Cleaning leaves no text", cause, advice)


def _blocks(texts: Strings) -> Iterator[Strings]:
    for start in range(0, len(texts), BLOCK_ROWS):
        yield pa.concat_arrays(chunks(texts.slice(start, BLOCK_ROWS)))
