"""Choosing thresholds for a target. Only validation rows ever come here."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from textclf.analysis.decision import FEWEST_POSITIVES, Decision
from textclf.analysis.problem import Floats, Targets, has_label
from textclf.analysis.targets import NEVER, Target
from textclf.data.arrays import Mask

PRIOR_ROWS = 20  # The model's own probabilities count as this many rows of evidence for a precision.
MARGIN = 1  # Standard errors. The last threshold that passes is partly the luckiest one.


def with_value(decision: Decision, value: float, labels: Sequence[int]) -> Decision:
    """The other labels keep theirs, but one of a binary task's two takes what is left of 1."""
    problem = decision.problem
    thresholds = list(decision.thresholds or [0.0] * len(problem.labels))
    if problem.task == "binary" and len(labels) == 1:
        thresholds[1 - labels[0]] = 1 - value
    for label in labels:
        thresholds[label] = value
    return decision.with_thresholds(thresholds)


def for_coverage(decision: Decision, coverage: float, probabilities: Floats) -> Decision:
    """One threshold for every label."""
    highest = probabilities.max(axis=1)
    threshold = _keeping(highest, highest, ceil(coverage * (len(highest) + 1)))
    return with_value(decision, threshold, range(probabilities.shape[1]))


def for_each_label(
    decision: Decision, target: Target, labels: Sequence[int], probabilities: Floats, truth: Targets
) -> Decision:
    """For a precision or a recall. Each threshold rises from 0, among the rows that the label is given."""
    before = decision.thresholds or [0.0] * probabilities.shape[1]
    decision = with_value(decision, 0, labels)
    thresholds, pending = list(decision.thresholds or ()), labels
    answers = decision.answers(probabilities)
    while pending:
        for label in pending:
            given, has = has_label(answers, label), has_label(truth, label)
            scores = probabilities[given, label].astype(np.float64)
            if target.aim == "precision":
                threshold = _for_precision(scores, has[given], target.value)
            elif not (has & given).any():
                threshold = before[label]
            else:
                # One row more than there are, as a new row may rank last.
                threshold = _keeping(scores, scores[has[given]], ceil(target.value * (has.sum() + 1)))
            thresholds[label] = max(thresholds[label], threshold)
        if len(labels) == 1:
            return with_value(decision, thresholds[labels[0]], labels)
        decision = decision.with_thresholds(list(thresholds))
        # A row that its first label refuses goes to the next one, and may spoil that one's precision.
        answers = decision.answers(probabilities)
        pending = [
            label
            for label in (labels if target.aim == "precision" else ())
            if len(right := has_label(truth, label)[has_label(answers, label)])
            and right.mean() < target.value
        ]
    return decision


def _for_precision(scores: Floats, right: Mask, wanted: float) -> float:
    order = np.argsort(-scores)
    scores, found, rows = scores[order], right[order].cumsum(), np.arange(1, len(scores) + 1)
    met = (found / rows >= wanted) & (np.diff(scores, append=-1) < 0)  # No threshold parts equal scores.
    expected = (found + PRIOR_ROWS * scores.cumsum() / rows) / (rows + PRIOR_ROWS)
    likely = met & (expected - MARGIN * np.sqrt(wanted * (1 - wanted) / (rows + PRIOR_ROWS)) >= wanted)
    if not likely.any():  # Then the count alone decides, unless it is a lucky row or two out of many.
        likely = met & (found >= min(FEWEST_POSITIVES, right.sum() / 2))
    if not likely.any():
        return NEVER
    lowest = float(scores[likely][-1])
    # Validation says nothing of the gap below that row, so only probabilities over the target enter it.
    return max(_just_below(lowest, scores), min(wanted, lowest * 0.999))


def _keeping(scores: Floats, wanted: Floats, count: int) -> float:
    """The threshold that keeps `count` of the `wanted` scores, or all there are."""
    return _just_below(float(np.sort(wanted)[-min(max(count, 1), len(wanted))]), scores)


def _just_below(score: float, scores: Floats) -> float:
    """Halfway to the next score down, so that rounding cannot move a row across it."""
    return (score + float(scores[scores < score].max(initial=0))) / 2
