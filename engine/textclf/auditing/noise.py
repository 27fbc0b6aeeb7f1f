"""From out-of-fold evidence to the chance that a label is wrong.

A row has a true class, which the model predicts, and at some rate it is given a label at random instead. By
Bayes's rule, a label is wrong as far as that explains it better than the text does. The rate and the scale of
the evidence are those under which the taught rows' labels are likeliest. There is one rate, since rates for
each class or pair take the model's own confusions for the labellers'.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from textclf.analysis.problem import Floats
from textclf.auditing.candidates import NONE, Candidates
from textclf.data.arrays import Mask

SCALES = (0.25, 16.0)
RATES = (0.002, 0.5)  # With no floor, clean data would have nothing to rank by.
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False)
class Verdict:
    probabilities: Floats  # Of each candidate, from the text alone.
    doubts: Floats  # For each candidate, the chance that the row's label is wrong about it.
    scores: Floats  # For each row, the chance that its label is wrong.


@dataclass(frozen=True)
class Noise:
    scale: float
    rate: float
    luck: float  # The chance that a random label includes any one class.

    @classmethod
    def fit(cls, candidates: Candidates, targets: NDArray[Any], shares: Floats) -> Self:
        given = given_among(candidates, targets)
        luck = float(shares.mean()) if targets.ndim == 2 else 1 / len(shares)
        if not len(targets):
            return cls(1, RATES[0], luck)

        def at_scale(scale: float) -> tuple[float, float]:
            logits = candidates.logits(scale)
            if targets.ndim == 1:
                return _best_rate((_softmax(logits) * given).sum(axis=1), luck)
            # A label in the last columns is there for being given, so it is no fair sample.
            fair, logits = given[:, : candidates.likeliest].ravel(), logits[:, : candidates.likeliest].ravel()
            return _best_rate(_sigmoid(np.where(fair, logits, -logits)), np.where(fair, luck, 1 - luck))

        scale = _best(lambda scale: at_scale(scale)[0], *SCALES)
        return cls(scale, at_scale(scale)[1], luck)

    def judge(self, candidates: Candidates, targets: NDArray[Any]) -> Verdict:
        logits, given = candidates.logits(self.scale), given_among(candidates, targets)
        if targets.ndim == 1:
            chances, stray = _softmax(logits), self.rate * self.luck
            agreed = (chances * given).sum(axis=1, keepdims=True)
            doubts = chances * ~given * stray / (agreed * (1 - self.rate) + stray)
            return Verdict(chances, doubts, doubts.sum(axis=1))
        chances, strays = _sigmoid(logits), self.rate * np.where(given, self.luck, 1 - self.luck)
        agreed = np.where(given, chances, 1 - chances)
        doubts = (1 - agreed) * strays / (agreed * (1 - self.rate) + strays)
        return Verdict(chances, doubts, 1 - (1 - doubts).prod(axis=1))


def given_among(candidates: Candidates, targets: NDArray[Any]) -> Mask:
    classes = candidates.classes
    given: Mask = (
        classes == targets[:, None] if targets.ndim == 1 else np.take_along_axis(targets, classes, 1)
    )
    given &= classes != NONE
    return given


def _softmax(logits: Floats) -> Floats:
    powers: Floats = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def _sigmoid(logits: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(logits / 2, dtype=np.float64)
    return chances


def _best_rate(agreed: Floats, by_luck: Floats | float) -> tuple[float, float]:
    """The highest log-likelihood of (1 - rate) * agreed + rate * by_luck, and that rate."""
    gaps, rate = by_luck - agreed, 0.02
    for _ in range(8):  # Newton's method.
        slopes = gaps / (agreed + rate * gaps)
        wanted = rate + slopes.sum() / (np.square(slopes).sum() + 1e-9)
        rate = float(np.clip(wanted, max(rate / 3, RATES[0]), RATES[1]))
    return float(np.log(agreed + rate * gaps).sum()), rate


def _best(quality: Callable[[float], float], low: float, high: float) -> float:
    """Golden-section search, on a log scale."""
    inner: float = low * (high / low) ** _GOLDEN
    best = quality(inner)
    for _ in range(10):
        other = low * high / inner
        if (found := quality(other)) > best:
            best, inner, other = found, other, inner
        low, high = (other, high) if other < inner else (low, other)
    return inner
