"""The training rows nearest to a text, by the model's own embedding.

Embedding a large training set could take hours. There, rows that share the text's rarer words are
shortlisted, and only those are embedded.
"""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from textclf.analysis.problem import Floats
from textclf.cancelling import Cancelled
from textclf.data import Dataset
from textclf.data.arrays import Indices, require_strings
from textclf.data.dataset import label_in
from textclf.explaining.references import read_references
from textclf.explaining.space import Space
from textclf.explaining.work import is_slow
from textclf.prediction import Predictor

if TYPE_CHECKING:
    from textclf.explaining.word_index import WordIndex

MOST_REMEMBERED = 10_000  # Embeddings of rows.


@dataclass(frozen=True)
class Effort:
    whole_bytes: int  # A set of up to this size is embedded whole.
    sample: int  # Rows of a larger one that give the centre.
    shortlist: int


QUICK_MODEL, SLOW_MODEL = Effort(500_000, 256, 200), Effort(60_000, 32, 40)


@dataclass(frozen=True)
class Neighbour:
    text: str
    label: str | list[str]
    similarity: float  # A cosine: 1 for the same text.
    split: str  # "train", or "validation" where the training rows cannot be read.
    row: int | None  # In its file, from 1.

    def record(self) -> dict[str, Any]:
        return dict(vars(self))


class Neighbours:
    """Making one reads the session's data, unless `data` is that data. For one thread at a time."""

    def __init__(
        self, predictor: Predictor, data: Dataset | None = None, *, cancelled: Cancelled = None
    ) -> None:
        self._model = model = copy(predictor)  # A live run's next checkpoint would have another space.
        self._effort = SLOW_MODEL if is_slow(model) else QUICK_MODEL
        self._rows = read_references(model.session, model.card, data, cancelled)
        self.notice, self.split = self._rows.notice, self._rows.split
        self._index: WordIndex | None = None
        if self._rows.size > self._effort.whole_bytes or len(self) > MOST_REMEMBERED:
            from textclf.explaining.word_index import WordIndex

            self._index = WordIndex(self._rows.texts, model.card.settings, cancelled)
        self._embed_sample(cancelled)

    def __len__(self) -> int:
        return len(self._rows)

    def following(self, predictor: Predictor, cancelled: Cancelled = None) -> Neighbours | None:
        """For a newer checkpoint, without reading anything again. None if that learned from other rows."""
        if predictor.scorer is self._model.scorer:
            return self
        old = self._model
        if (
            predictor.session is not old.session
            or predictor.card.learned_validation != old.card.learned_validation
        ):
            return None
        newer = copy(self)
        newer._model = copy(predictor)
        newer._embed_sample(cancelled)
        return newer

    def nearest(
        self, texts: Iterable[str], count: int = 5, *, cancelled: Cancelled = None
    ) -> list[list[Neighbour]]:
        """For each text, nearest first. Copies of a row count once."""
        texts = [texts] if isinstance(texts, str) else list(texts)
        require_strings(texts)
        if not texts:
            return []
        return [
            self._closest(text, vector, count, cancelled) if text.strip() else []
            for text, vector in zip(texts, self._space.embed(texts, cancelled), strict=True)
        ]

    def _embed_sample(self, cancelled: Cancelled) -> None:
        count = min(self._effort.sample, len(self)) if self._index else len(self)
        self._space = Space(self._model, self._rows.take(np.arange(count) * len(self) // count), cancelled)
        self._remembered: dict[int, Floats] = {}

    def _closest(self, text: str, vector: Floats, count: int, cancelled: Cancelled) -> list[Neighbour]:
        if self._index is None:
            rows, vectors = np.arange(len(self)), self._space.sample
        elif len(rows := np.sort(self._index.search(text, max(self._effort.shortlist, 2 * count)))):
            vectors = self._embedded(rows, cancelled)
        else:
            return []
        similarities = vectors @ vector
        found: dict[tuple[str, str], Neighbour] = {}
        for place in np.argsort(-similarities, kind="stable"):
            if len(found) >= count:
                break
            neighbour = self._neighbour(int(rows[place]), float(similarities[place]))
            found.setdefault((neighbour.text, str(neighbour.label)), neighbour)
        return list(found.values())

    def _embedded(self, rows: Indices, cancelled: Cancelled) -> Floats:
        """A text that is being typed shortlists much the same rows after each key."""
        if len(self._remembered) > MOST_REMEMBERED:
            self._remembered = {}
        if new := [row for row in rows.tolist() if row not in self._remembered]:
            vectors = self._space.embed(self._rows.take(np.array(new)), cancelled)
            self._remembered.update(zip(new, vectors, strict=True))
        return np.stack([self._remembered[row] for row in rows.tolist()])

    def _neighbour(self, row: int, similarity: float) -> Neighbour:
        rows = self._rows
        number = None if rows.numbers is None else int(rows.numbers[row])
        label = label_in(rows.labels, rows.targets[row])
        return Neighbour(rows.texts[row].as_py(), label, round(similarity, 4), rows.split, number)
