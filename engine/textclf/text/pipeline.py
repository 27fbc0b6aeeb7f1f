"""From texts to token ids. One pipeline, saved with the model, serves training and every prediction."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pkgutil import resolve_name

import numpy as np

from textclf.analysis.scores import Record
from textclf.data.arrays import Indices, Mask, Strings, strings
from textclf.models.defaults import DataProfile
from textclf.settings import MODELS, Settings
from textclf.text.ragged import Ragged
from textclf.text.tokenizer import Tokenised, Tokenizer, require_tokens

PADDING, UNKNOWN, END = 0, 1, 2
# No tokeniser gives a token with a space in it, so no text can spell one of these.
SPECIAL_WORDS = ["<padding >", "<unknown >", "<end >"]


@dataclass(frozen=True)
class Encoded:
    ids: Ragged  # No row is empty.
    understood: Mask  # Whether a row has any word that the model knows.


@dataclass(frozen=True)
class Located:
    """Texts as a model is given them, and the characters that each token stands for."""

    ids: Ragged
    spans: list[Indices]  # For each text, a start and an end a token. Those of an added token are equal.
    full: Mask  # Whether a text reaches the cut.


@dataclass(frozen=True)
class TokenView:
    text: str
    known: bool
    kept: bool  # False past the cut.


class TextPipeline(Record):
    tokenizer: Tokenizer
    max_tokens: int
    keep_last: bool
    end_token: bool
    words: list[str]  # By id.
    training_words: int  # Those after these were never seen in training, but have a pretrained vector.

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    def encode(self, texts: Strings) -> Encoded:
        return self.encode_tokens(self.tokenizer.tokenise(texts))

    def encode_tokens(self, tokens: Tokenised) -> Encoded:
        rows = tokens.rows.cut(self.max_tokens, keep_last=self.keep_last)
        id_of = np.fromiter(
            (self.ids.get(word, UNKNOWN) for word in tokens.words), np.int32, len(tokens.words)
        )
        ids = Ragged(id_of[rows.values], rows.offsets)
        understood = ids.count(ids.values == UNKNOWN) < ids.lengths
        if self.end_token:
            return Encoded(ids.append(END, np.ones(len(ids), bool)), understood)
        return Encoded(ids.append(UNKNOWN, ids.lengths == 0), understood)

    def locate(self, texts: list[str]) -> Located:
        """For texts without markup."""
        most = self.max_tokens or None
        found = map(self.tokenizer.locate, texts)
        rows = [deque(row, most) if self.keep_last else deque(islice(row, most)) for row in found]
        words = [word for row in rows for word, _, _ in row]
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        places = Ragged.from_lengths(np.arange(len(words), dtype=np.int32), lengths)
        ids = self.encode_tokens(Tokenised(words, places)).ids
        spans = [
            np.array([token[1:] for token in row] + [(0, 0)] * (length - len(row)), np.int64)
            for row, length in zip(rows, ids.lengths.tolist(), strict=True)
        ]
        return Located(ids, spans, lengths >= (most or np.inf))

    def view(self, text: str) -> list[TokenView]:
        """A text as the model sees it."""
        tokens = self.tokenizer.tokenise(strings([text]))
        words = [tokens.words[index] for index in tokens.rows.values]
        most = self.max_tokens or len(words)
        kept = range(len(words) - most, len(words)) if self.keep_last else range(most)
        return [TokenView(word, word in self.ids, place in kept) for place, word in enumerate(words)]


@dataclass(frozen=True)
class FittedText:
    settings: Settings  # With the adaptive ones decided.
    pipeline: TextPipeline
    encoded: Encoded
    lengths: Indices  # Of the training texts in tokens, before the cut.


def fit_text(
    texts: Strings, settings: Settings, classes: int, vector_words: Sequence[str] = ()
) -> FittedText:
    """Learn the vocabulary of the training texts, and the defaults that depend on them."""
    tokenizer = Tokenizer.from_settings(settings)
    tokens = tokenizer.tokenise(texts)
    lengths = tokens.rows.lengths
    require_tokens(lengths, "Use tokenizer=unicode, drop fewer words, or check the text column.")
    profile = DataProfile(lengths, classes)
    settings = settings.with_defaults(resolve_name(MODELS[settings.model].defaults)(settings, profile))
    keep_last = settings.keep == "last"
    counts = np.bincount(
        tokens.rows.cut(settings.max_tokens, keep_last=keep_last).values, minlength=len(tokens.words)
    )
    words = _vocabulary(dict(zip(tokens.words, counts.tolist(), strict=True)), settings, set(vector_words))
    pipeline = TextPipeline(
        tokenizer=tokenizer,
        max_tokens=settings.max_tokens,
        keep_last=keep_last,
        end_token=settings.end_token,
        words=list(dict.fromkeys([*words, *vector_words])),
        training_words=len(words),
    )
    return FittedText(settings, pipeline, pipeline.encode_tokens(tokens), lengths)


def _vocabulary(counts: dict[str, int], settings: Settings, with_vector: set[str]) -> list[str]:
    special = SPECIAL_WORDS[: END + settings.end_token]
    by_frequency = sorted(
        sorted(word for word in counts if counts[word]), key=counts.__getitem__, reverse=True
    )
    room = max(settings.vocabulary - len(special), 0) if settings.vocabulary else len(by_frequency)
    if settings.freeze_vectors:
        room = 0  # A word with no vector would be frozen at random, so it counts as unknown.
    return special + [
        word
        for rank, word in enumerate(by_frequency)
        if word in with_vector or (rank < room and counts[word] >= settings.min_count)
    ]
