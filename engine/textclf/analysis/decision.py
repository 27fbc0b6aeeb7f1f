"""From a model's raw scores to probabilities and labels. Everything here is fitted on validation."""

from typing import Self

import numpy as np

from textclf.analysis.problem import ABSTAINS, Floats, Problem, Targets
from textclf.analysis.ranking import Ranking
from textclf.analysis.scores import Record

FEWEST_POSITIVES = 10  # A label with fewer in validation takes the shared threshold.
CALIBRATION_CELLS = 1_000_000  # A few numbers are being fitted, so a sample of this size is plenty.
SCALE_RANGE = (0.02, 50.0)


class Decision(Record):
    problem: Problem
    scale: list[float]  # One for all classes, or one a label for multi-label.
    bias: list[float]
    thresholds: list[float] | None = None  # One a label. Training sets them for multi-label only.

    @classmethod
    def fit(cls, problem: Problem, logits: Floats, targets: Targets, *, calibrate: bool = True) -> Self:
        scores = problem.class_scores(logits)
        decision = cls(problem=problem, scale=[1], bias=[0])
        if problem.task != "multilabel":
            known = targets < len(problem.labels)
            if calibrate and known.any():
                return decision.model_copy(update={"scale": [_temperature(scores[known], targets[known])]})
            return decision
        targets = targets[:, : problem.outputs]
        if calibrate:
            sample = _spread_sample(scores)
            shared = _platt(
                scores[sample].reshape(-1, 1), targets[sample].reshape(-1, 1), np.array([[1.0, 0.0]])
            )
            scale, bias = _platt(scores[sample], targets[sample], shared).T.tolist()
            decision = decision.model_copy(update={"scale": scale, "bias": bias})
        return decision.model_copy(
            update={"thresholds": _thresholds(decision.probabilities(logits), targets)}
        )

    def calibrated(self, logits: Floats) -> Floats:
        """The scores whose softmax, or sigmoid, is the probabilities."""
        scores: Floats = self.problem.class_scores(logits) * self.scale + self.bias
        return scores

    def probabilities(self, logits: Floats) -> Floats:
        scores = self.calibrated(logits)
        return _sigmoid(scores) if self.problem.task == "multilabel" else _softmax(scores)

    def answers(self, probabilities: Floats) -> Targets:
        """The most probable label that reaches its threshold, or ABSTAINS. Multi-label: all that do."""
        answers: Targets
        if not self.thresholds:
            answers = probabilities.argmax(axis=1)
        elif self.problem.task == "multilabel":
            answers = probabilities >= self.thresholds
        elif (cut := self.plain_threshold) is not None:
            # One comparison, because rounding could leave both classes just short of theirs.
            positive = self.problem.labels.index(str(self.problem.positive))
            answers = np.where(probabilities[:, positive] >= np.float64(cut), positive, 1 - positive)
        else:
            reached = probabilities >= self.thresholds
            answers = np.where(reached.any(axis=1), np.where(reached, probabilities, -1).argmax(1), ABSTAINS)
        return answers

    @property
    def plain_threshold(self) -> float | None:
        """The positive class's, where a binary task's two add up to 1. Such a model never abstains."""
        if self.thresholds and self.problem.positive is not None and abs(sum(self.thresholds) - 1) < 1e-12:
            return self.thresholds[self.problem.labels.index(self.problem.positive)]
        return None

    def with_thresholds(self, thresholds: list[float] | None) -> Self:
        return self.model_copy(update={"thresholds": thresholds})


def _sigmoid(scores: Floats) -> Floats:
    with np.errstate(over="ignore"):
        probabilities: Floats = 1 / (1 + np.exp(-scores))
    return probabilities


def _softmax(scores: Floats) -> Floats:
    powers: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def _spread_sample(scores: Floats) -> slice | Targets:
    if scores.size <= CALIBRATION_CELLS:
        return slice(None)
    return np.random.default_rng(0).permutation(len(scores))[: CALIBRATION_CELLS // scores.shape[1] + 1]


def _temperature(scores: Floats, targets: Targets) -> float:
    """The scale with the least cross-entropy. It never changes which class wins."""
    sample = _spread_sample(scores)
    scores, targets = scores[sample] - scores[sample].max(axis=1, keepdims=True), targets[sample]
    # As if one more row had been seen and got wrong: a few easy rows must not make the model certain.
    doubt = 1 / (len(scores) + 1)
    wanted = (1 - doubt) * scores[np.arange(len(scores)), targets].mean() + doubt * scores.mean()
    by_class, scale = np.ascontiguousarray(scores.T), 1.0
    low, high = SCALE_RANGE
    for _ in range(30):  # Newton's method, which halves the range instead wherever it would leave it.
        powers = np.exp(by_class * scale)
        weighted, total = powers * by_class, powers.sum(0)
        expected = weighted.sum(0) / total
        gap, slope = wanted - expected.mean(), ((weighted * by_class).sum(0) / total - expected**2).mean()
        low, high = (scale, high) if gap > 0 else (low, scale)
        newton = scale + gap / max(slope, 1e-12)
        before, scale = scale, newton if low <= newton <= high else np.sqrt(low * high)
        if abs(scale - before) < 1e-3 * scale:
            break
    return float(scale)


def _platt(scores: Floats, targets: Targets, prior: Floats) -> Floats:
    """A scale and a bias for each column, by Newton's method, held near `prior` where evidence is thin."""
    fitted = np.repeat(prior, scores.shape[1], axis=0)
    scores, targets = (np.ascontiguousarray(values.T, np.float32) for values in (scores, targets))
    squares = scores**2
    mean, mean_square = scores.mean(1), squares.mean(1)
    for _ in range(40):
        scale, bias = fitted.T.astype(np.float32)[:, :, None]
        probabilities = _sigmoid(scores * scale + bias)
        errors, weights = probabilities - targets, probabilities * (1 - probabilities)
        gradient = np.stack([_dots(errors, scores), errors.sum(1)], axis=1) + fitted - prior
        mixed = _dots(weights, scores)
        hessian = np.array([[_dots(weights, squares) + 1, mixed], [mixed, weights.sum(1) + 1]], float)
        step = np.linalg.solve(hessian.transpose(2, 0, 1), gradient[:, :, None])[:, :, 0]
        # Newton's method overshoots from far away, so no step moves the scores by much.
        moved = np.sqrt(np.abs(step[:, 0] ** 2 * mean_square + 2 * step.prod(1) * mean + step[:, 1] ** 2))
        fitted -= step / np.maximum(moved, 1)[:, None]
        fitted[:, 0] = fitted[:, 0].clip(*SCALE_RANGE)
        if moved.max() < 1e-2:  # The next step would be about its square.
            break
    return fitted


def _dots(left: Floats, right: Floats) -> Floats:
    sums: Floats = (left * right).sum(1)
    return sums


def _thresholds(probabilities: Floats, targets: Targets) -> list[float]:
    pooled = Ranking(probabilities.ravel(), targets.ravel())
    shared = pooled.best_f1_threshold() if pooled.positives >= FEWEST_POSITIVES else 0.5
    rankings = (Ranking(*columns) for columns in zip(probabilities.T, targets.T, strict=True))
    return [each.best_f1_threshold() if each.positives >= FEWEST_POSITIVES else shared for each in rankings]
