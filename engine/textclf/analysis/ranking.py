"""Scores that depend only on how a label's rows are ranked."""

import numpy as np
from numpy.typing import NDArray

from textclf.analysis.problem import Floats


class Ranking:
    """Works from the positives' places in the sorted scores, so a label costs little more than a sort."""

    def __init__(self, scores: Floats, is_positive: NDArray[np.bool_]) -> None:
        self._all = np.sort(scores)
        self._positives = np.sort(scores[is_positive])
        self.positives = len(self._positives)
        self.negatives = len(self._all) - self.positives
        # With the threshold at each positive's score in turn:
        self._below = np.searchsorted(self._all, self._positives)
        self._selected = len(self._all) - self._below
        self._found = self.positives - np.searchsorted(self._positives, self._positives)

    def roc_auc(self) -> float | None:
        if not (self.positives and self.negatives):
            return None
        middle_ranks = (self._below + np.searchsorted(self._all, self._positives, "right")) / 2
        return float((middle_ranks.sum() - self.positives**2 / 2) / (self.positives * self.negatives))

    def average_precision(self) -> float | None:
        return float((self._found / self._selected).mean()) if self.positives else None

    def counts(self, most: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The positives and the rows at or over each of about `most` thresholds, from the highest down."""
        spread = [
            scores[np.linspace(0, len(scores) - 1, min(most // 2, len(scores))).round().astype(int)]
            for scores in (self._positives, self._all)
        ]
        cuts = np.unique(np.concatenate(spread))[::-1]
        found = self.positives - np.searchsorted(self._positives, cuts)
        return found, len(self._all) - np.searchsorted(self._all, cuts)

    def best_f1_threshold(self) -> float:
        """Halfway to the next score down, so that rounding cannot move a row across it."""
        best = int((self._found / (self._selected + self.positives)).argmax())
        next_down = self._all[self._below[best] - 1] if self._below[best] else 0
        return float((self._positives[best] + next_down) / 2)
