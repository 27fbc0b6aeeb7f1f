"""The few classes that matter for each row, so that memory does not grow with rows times classes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from textclf.data.arrays import Indices
from textclf.linear.solver import Singles

MOST_CLASSES = 8
MOST_LABELS = 32  # For multi-label data.
NONE = -1


@dataclass(frozen=True, eq=False)
class Candidates:
    """A class's logit is its prior, plus its evidence times a scale that is fitted later.

    Where classes are many, the likeliest are followed by two more columns: the row's own label (the least
    likely of them) if it is not yet there, and one that stands for all other classes together.
    """

    classes: NDArray[np.int32]
    priors: Singles
    evidence: Singles
    likeliest: int  # The first columns, which were chosen without a look at the row's label.

    @classmethod
    def blank(cls, rows: int, classes: int, multilabel: bool) -> Self:
        likeliest = min(classes, MOST_LABELS if multilabel else MOST_CLASSES)
        if classes <= likeliest + 2:
            likeliest = classes
        shape = rows, likeliest + 2 * (classes > likeliest)
        priors = np.full(shape, -np.inf, np.float32)
        return cls(np.full(shape, NONE, np.int32), priors, np.zeros(shape, np.float32), likeliest)

    def take(self, rows: Indices | slice) -> "Candidates":
        return Candidates(self.classes[rows], self.priors[rows], self.evidence[rows], self.likeliest)

    def logits(self, scale: float) -> Singles:
        return self.priors + self.evidence * np.float32(scale)

    def fill(self, rows: Indices, evidence: Singles, priors: Singles, targets: NDArray[Any]) -> None:
        if len(priors) == self.likeliest:
            self.classes[rows], self.priors[rows], self.evidence[rows] = range(len(priors)), priors, evidence
            return
        logits, each = evidence + priors, np.arange(len(rows))
        top = np.argpartition(logits, -self.likeliest, axis=1)[:, -self.likeliest :]
        logits[each[:, None], top] = -np.inf
        if targets.ndim == 2:
            left_out = targets & (logits > -np.inf)
            own = np.where(left_out.any(axis=1), np.where(left_out, logits, np.inf).argmin(axis=1), NONE)
        else:
            own = np.where(logits[each, targets] > -np.inf, targets, NONE)
        classes = np.column_stack([top, own])
        self.classes[rows, :-1] = classes
        self.priors[rows, :-1] = np.where(classes == NONE, -np.inf, priors[classes])
        self.evidence[rows, :-1] = evidence[each[:, None], classes]
        if targets.ndim == 1:
            logits[each[own != NONE], own[own != NONE]] = -np.inf
            self.priors[rows, -1], self.evidence[rows, -1] = _as_one(logits, evidence)


def _as_one(logits: Singles, evidence: Singles) -> tuple[Singles, Singles]:
    """A prior and evidence that give these classes' total: exactly at a scale of 1, and nearly at others."""
    highest = logits.max(axis=1)
    weights = np.exp(logits - highest[:, None])
    total = weights.sum(axis=1)
    mean = np.einsum("ij,ij->i", weights, evidence) / total
    return highest + np.log(total) - mean, mean
