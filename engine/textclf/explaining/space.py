"""Texts as a model's embeddings, centred and of unit length, so that a dot product says how alike two are."""

from collections.abc import Callable, Sequence

import numpy as np

from textclf.analysis.problem import Floats
from textclf.cancelling import Cancelled
from textclf.data.arrays import strings
from textclf.explaining.work import portions
from textclf.prediction import Model

Report = Callable[[float], object] | None  # Given the share that is done.
LEAST_CENTRED = 8  # The mean of fewer texts says more about them than about all texts.


class Space:
    def __init__(
        self, model: Model, sample: Sequence[str], cancelled: Cancelled = None, report: Report = None
    ) -> None:
        """What the texts of `sample` all share counts for nothing."""
        self._model = model
        raw = self._raw(sample, cancelled, report)
        self._centre = raw.mean(axis=0) * (len(sample) >= LEAST_CENTRED)
        self.sample = _unit(raw - self._centre)

    def embed(self, texts: Sequence[str], cancelled: Cancelled = None) -> Floats:
        return _unit(self._raw(texts, cancelled, None) - self._centre)

    def _raw(self, texts: Sequence[str], cancelled: Cancelled, report: Report) -> Floats:
        parts, done = [], 0
        for portion in portions(self._model, texts, cancelled):
            parts.append(self._model.scorer.embed(strings(portion)))
            done += len(portion)
            if report:
                report(done / len(texts))
        return np.concatenate(parts)


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return unit
