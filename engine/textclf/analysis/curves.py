"""ROC, precision-recall and calibration curves, with few enough points to draw."""

from dataclasses import dataclass

import numpy as np

from textclf.analysis.problem import Floats, Targets, has_label
from textclf.analysis.ranking import Ranking
from textclf.data.arrays import Mask

Point = tuple[float, float]
MOST_POINTS = 400
MOST_POOLED = 4_000_000  # Probabilities. Beyond that, a sample of rows draws the same curves.
BINS = 10


@dataclass(frozen=True)
class Calibration:
    points: list[Point]  # For each bin that has rows: their mean probability, and the share that came true.
    rows: list[int]
    error: float  # The gap between those two, averaged over rows.

    @classmethod
    def of(cls, probabilities: Floats, came_true: Mask) -> "Calibration":
        bins = np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], probabilities)
        rows = np.bincount(bins)
        said, seen = (np.bincount(bins, values)[rows > 0] for values in (probabilities, came_true))
        rows = rows[rows > 0]
        return cls(
            _points(said / rows, seen / rows), rows.tolist(), float(abs(said - seen).sum() / rows.sum())
        )


@dataclass(frozen=True)
class Curves:
    roc: list[Point]  # The false and true positive rates. Empty unless there are rows of both kinds.
    precision_recall: list[Point]  # Recall first. Empty unless some row has the label.
    calibration: Calibration
    roc_auc: float | None
    average_precision: float | None
    prevalence: float  # The precision of guessing.


def of_label(probabilities: Floats, truth: Targets, label: int) -> Curves:
    """That label against the rest. One that the model never saw has a probability of 0."""
    scores = probabilities[:, label] if label < probabilities.shape[1] else np.zeros(len(truth))
    has = has_label(truth, label)
    return _curves(scores, has, Calibration.of(scores, has))


def of_all(probabilities: Floats, truth: Targets) -> Curves:
    """Every label's yes or no, pooled. With one label a row, calibration is that of the most probable."""
    count, labels = probabilities.shape
    rows = np.random.default_rng(0).permutation(count)[: MOST_POOLED // labels]
    scores = probabilities[rows].ravel()
    has = (truth[rows, :labels] if truth.ndim == 2 else truth[rows, None] == np.arange(labels)).ravel()
    if truth.ndim == 2:
        return _curves(scores, has, Calibration.of(scores, has))
    return _curves(scores, has, Calibration.of(probabilities.max(1), probabilities.argmax(1) == truth))


def _curves(scores: Floats, has: Mask, calibration: Calibration) -> Curves:
    ranking = Ranking(scores, has)
    found, given = ranking.counts(MOST_POINTS)
    roc, precision_recall = [], []
    if ranking.positives:
        precision_recall = _points(found / ranking.positives, found / given)
        if ranking.negatives:
            roc = [(0.0, 0.0), *_points((given - found) / ranking.negatives, found / ranking.positives)]
    return Curves(
        roc, precision_recall, calibration, ranking.roc_auc(), ranking.average_precision(), float(has.mean())
    )


def _points(xs: Floats, ys: Floats) -> list[Point]:
    return list(zip(xs.tolist(), ys.tolist(), strict=True))
