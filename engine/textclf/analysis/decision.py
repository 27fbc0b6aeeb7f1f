"""From a model's raw scores to probabilities and labels. Everything here is fitted on validation."""

from typing import Self

import numpy as np

from textclf.analysis.problem import Floats, Problem, Targets, log_softmax
from textclf.analysis.ranking import Ranking
from textclf.analysis.scores import Record

FEWEST_POSITIVES = 10  # A label with fewer in validation takes the shared threshold.
CALIBRATION_CELLS = 1_000_000  # A few numbers are being fitted, so a sample of this size is plenty.
SCALE_RANGE = (0.02, 50.0)


class Decision(Record):
    problem: Problem
    scale: list[float]  # One for all classes, or one a label for multi-label.
    bias: list[float]
    thresholds: list[float] | None = None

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

    def probabilities(self, logits: Floats) -> Floats:
        scores = self.problem.class_scores(logits) * self.scale + self.bias
        return _sigmoid(scores) if self.problem.task == "multilabel" else np.exp(log_softmax(scores))

    def answers(self, probabilities: Floats) -> Targets:
        answers: Targets = (
            probabilities >= self.thresholds if self.thresholds else probabilities.argmax(axis=1)
        )
        return answers


def _sigmoid(scores: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -scores))


def _spread_sample(scores: Floats) -> slice | Targets:
    if scores.size <= CALIBRATION_CELLS:
        return slice(None)
    return np.random.default_rng(0).permutation(len(scores))[: CALIBRATION_CELLS // scores.shape[1] + 1]


def _temperature(scores: Floats, targets: Targets) -> float:
    """The scale with the least cross-entropy. It never changes which class wins."""
    sample = _spread_sample(scores)
    scores, targets = scores[sample], targets[sample]
    # As if one more row had been seen and got wrong: a few easy rows must not make the model certain.
    doubt = 1 / (len(scores) + 1)
    wanted = (1 - doubt) * scores[np.arange(len(scores)), targets].mean() + doubt * scores.mean()
    low, high = np.log(SCALE_RANGE)
    for _ in range(14):
        middle = (low + high) / 2
        expected = (np.exp(log_softmax(scores * np.exp(middle))) * scores).sum(axis=1).mean()
        low, high = (middle, high) if expected < wanted else (low, middle)
    return float(np.exp((low + high) / 2))


def _platt(scores: Floats, targets: Targets, prior: Floats) -> Floats:
    """A scale and a bias for each column, by Newton's method, held near `prior` where evidence is thin."""
    fitted = np.repeat(prior, scores.shape[1], axis=0)
    for _ in range(40):
        probabilities = _sigmoid(scores * fitted[:, 0] + fitted[:, 1])
        errors, weights = probabilities - targets, probabilities * (1 - probabilities)
        gradient = np.stack([(errors * scores).sum(0), errors.sum(0)], axis=1) + fitted - prior
        mixed = (weights * scores).sum(0)
        hessian = np.array([[(weights * scores**2).sum(0) + 1, mixed], [mixed, weights.sum(0) + 1]])
        step = np.linalg.solve(hessian.transpose(2, 0, 1), gradient[:, :, None])[:, :, 0]
        # Newton's method overshoots from far away, so no step moves the scores by much.
        moved = np.sqrt(((scores * step[:, 0] + step[:, 1]) ** 2).mean(0))
        fitted -= step / np.maximum(moved, 1)[:, None]
        fitted[:, 0] = fitted[:, 0].clip(*SCALE_RANGE)
        if moved.max() < 1e-3:
            break
    return fitted


def _thresholds(probabilities: Floats, targets: Targets) -> list[float]:
    pooled = Ranking(probabilities.ravel(), targets.ravel())
    shared = pooled.best_f1_threshold() if pooled.positives >= FEWEST_POSITIVES else 0.5
    rankings = (Ranking(*columns) for columns in zip(probabilities.T, targets.T, strict=True))
    return [each.best_f1_threshold() if each.positives >= FEWEST_POSITIVES else shared for each in rankings]
