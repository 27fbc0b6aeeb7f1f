"""A text's words as they were typed, whatever a model makes of them, and the text without some of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import regex

from textclf.analysis.problem import Floats
from textclf.data.arrays import Indices
from textclf.text.tokenizer import UNSPACED
from textclf.training.learner import Sight

Span = tuple[int, int]
_LETTER = rf"[\w--{UNSPACED}]"
# An HTML entity; letters; a character of a script without spaces; or a symbol, however often it is repeated.
_WORD = regex.compile(
    rf"&#?\w{{1,8}};|[@#]?{_LETTER}+(?:['’\u00ad]{_LETTER}+)*|(?={UNSPACED})\X|(?![\s\p{{Cc}}\p{{Cf}}])(\X)\1*",
    regex.V1,
)
_DROPPED = regex.compile(r"\S+")
_JOINED = regex.compile(_LETTER * 2, regex.V1)
_BLANKS = regex.compile(" {2,}")


@dataclass(frozen=True)
class Wording:
    text: str
    clean: str  # The same, with spaces over any markup that the model drops.
    spans: list[Span]  # Of the words that are left.

    @classmethod
    def of(cls, text: str, clean: str) -> Self:
        return cls(text, clean, [word.span() for word in _WORD.finditer(clean)])

    def dropped(self) -> list[Span]:
        """The markup, split at its spaces."""
        if self.text == self.clean:
            return []
        gaps = pairwise([(0, 0), *self.spans, (len(self.text), 0)])
        return [
            part.span() for left, right in gaps for part in _DROPPED.finditer(self.text, left[1], right[0])
        ]

    def copies(self, words: Iterable[int]) -> list[list[int]]:
        """Each distinct word's places."""
        places: dict[str, list[int]] = {}
        for word in words:
            places.setdefault(self.clean[slice(*self.spans[word])].casefold(), []).append(word)
        return list(places.values())

    def seen(self, sight: Sight) -> range:
        """The words from the first that a model read to the last."""
        if not sight.cut:
            return range(len(self.spans))
        tokens = sight.spans[sight.spans[:, 0] < sight.spans[:, 1]]
        firsts, afters = self._words_under(tokens)
        return range(firsts.min(initial=len(self.spans)), afters.max(initial=0))

    def attention(self, sight: Sight) -> Floats | None:
        """Each word's share. That on a model's own start and end tokens is left out."""
        if sight.attention is None or not sight.attention.any():
            return None
        firsts, afters = self._words_under(sight.spans)
        real = (firsts < afters) & (sight.spans[:, 0] < sight.spans[:, 1])
        shares = np.zeros(len(self.spans))
        for first, after, share in zip(firsts[real], afters[real], sight.attention[real], strict=True):
            shares[first:after] += share / (after - first)
        return shares / (shares.sum() or 1)

    def passage(self, words: range, without: Sequence[int] = ()) -> str:
        """Some words that follow one another, less others, as a person would delete them."""
        clean, spans = self.clean, self.spans
        start, parts = spans[words[0]][0], []
        for word in sorted(without):
            parts.append(clean[start : spans[word][0]])
            start = spans[word][1]
        parts.append(clean[start : spans[words[-1]][1]])
        text = parts[0]
        for part in parts[1:]:
            if part[:1] == " " and text[-1:] in ("", " "):
                part = part[1:]
            elif _JOINED.match(text[-1:] + part[:1]):
                text += " "
            text += part
        return (text if clean is self.text else _BLANKS.sub(" ", text)).rstrip()

    @cached_property
    def _bounds(self) -> Indices:
        return np.array(self.spans, np.int64).reshape(-1, 2).T

    def _words_under(self, tokens: Indices) -> tuple[Indices, Indices]:
        starts, ends = self._bounds
        return np.searchsorted(ends, tokens[:, 0], "right"), np.searchsorted(starts, tokens[:, 1])
