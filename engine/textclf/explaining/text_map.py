"""A map of the rows that a session was scored on. It needs the session alone, and none of its data."""

from collections import Counter
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from textclf.cancelling import Cancelled
from textclf.data import hash_texts
from textclf.data.arrays import to_arrow, to_numpy
from textclf.data.dataset import label_in
from textclf.data.sampling import stratified_sample
from textclf.explaining.projection import project
from textclf.explaining.space import Report, Space
from textclf.explaining.work import is_slow
from textclf.prediction import Predictor
from textclf.sessions.events import SplitName
from textclf.sessions.rows import NoRowsError, ScoredRows, kept_rows, read_predictions

MOST_POINTS = 1000
# A slow model is given fewer long texts. It reads only the start of each.
SLOW_BYTES, SLOW_BYTES_A_TEXT, FEWEST_POINTS = 120_000, 1200, 200
ANCHORS = 10  # The points nearest to a new text, among which it is placed.
SAME = 0.999


@dataclass(frozen=True)
class Row:
    text: str
    label: str | list[str]
    answer: str | list[str]  # The model's, with the thresholds that training gave it.
    split: SplitName


@dataclass(frozen=True)
class Point(Row):
    x: float  # From 0 to 1, as is y. Only nearness has a meaning.
    y: float
    group: str | None  # Its label or, of several, the rarest on the map.


@dataclass(frozen=True)
class Placement:
    x: float
    y: float
    nearest: int  # Among the points.


class TextMap:
    def __init__(self, predictor: Predictor, *, cancelled: Cancelled = None, report: Report = None) -> None:
        self.model = model = copy(predictor)  # A live run's next checkpoint would have another space.
        rows: list[Row] = []
        with suppress(NoRowsError):  # A run has none until it ends.
            rows += _sample(model, "test", kept_rows(model.session, "test", model.card), 0)
        validation = read_predictions(model.session, "validation", model.decision.problem)
        rows += _sample(model, "validation", validation, len(rows))
        self._space = Space(model, [row.text for row in rows], cancelled, report)
        self._places = project(self._space.sample, cancelled)
        labels = [[row.label] if isinstance(row.label, str) else row.label for row in rows]
        counts = Counter(chain.from_iterable(labels))
        self.points = [
            Point(**vars(row), x=x, y=y, group=min(own, key=counts.__getitem__, default=None))
            for (x, y), row, own in zip(self._places.tolist(), rows, labels, strict=True)
        ]

    def place(self, text: str) -> Placement:
        similarities = self._space.sample @ self._space.embed([text])[0]
        anchors = np.argsort(-similarities)[: 1 if similarities.max() > SAME else ANCHORS]
        places, weights = self._places[anchors], 1 / np.arange(1, len(anchors) + 1)
        # The plain mean of anchors in two clusters would be the empty space between them.
        together = np.exp(-(((places[:, None] - places) / 0.08) ** 2).sum(axis=2)) * weights
        x, y = np.average(places, axis=0, weights=together[together.sum(axis=1).argmax()]).tolist()
        return Placement(x, y, int(anchors[0]))


def _sample(model: Predictor, split: SplitName, saved: ScoredRows, taken: int) -> list[Row]:
    decision, most = model.card.decision, MOST_POINTS
    if is_slow(model):
        size = to_numpy(pc.binary_length(saved.texts)).clip(1, SLOW_BYTES_A_TEXT).mean()
        most = min(most, max(int(SLOW_BYTES / size), FEWEST_POINTS))
    if most <= taken:
        return []
    rows = stratified_sample(hash_texts(saved.texts), saved.truth.targets, most - taken)
    texts, answers = saved.texts.take(to_arrow(rows)).to_pylist(), decision.answers(saved.probabilities[rows])
    return [
        Row(text, label_in(saved.truth.labels, target), label_in(model.labels, answer), split)
        for text, target, answer in zip(texts, saved.truth.targets[rows], answers, strict=True)
    ]
