"""Scoring answers against the truth.

These are NumPy, checked against scikit-learn in the tests, because importing scikit-learn's takes longer
than scoring a run does.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from textclf.analysis.decision import Decision
from textclf.analysis.problem import ABSTAINS, Floats, Problem, Targets, Truth, has_label
from textclf.analysis.ranking import Ranking
from textclf.analysis.scores import Baseline, ClassScores, Scores
from textclf.analysis.targets import LabelOutcome, Outcome


class _Tally(NamedTuple):
    accuracy: float
    support: list[int]
    predicted: list[int]
    correct: list[int]

    def f1s(self) -> list[float | None]:
        return [
            _ratio(2 * c, s + p) for s, p, c in zip(self.support, self.predicted, self.correct, strict=True)
        ]


def score(decision: Decision, probabilities: Floats, truth: Truth) -> Scores:
    """A label that the model never saw is never given, so its rows count as errors."""
    problem, targets = decision.problem, truth.targets
    answers = decision.answers(probabilities)
    tally = _tally(truth, answers)
    per_class = {}
    for index, (label, f1) in enumerate(zip(truth.labels, tally.f1s(), strict=True)):
        ranked_by = probabilities[:, index] if index < len(problem.labels) else np.zeros(len(targets))
        ranking = Ranking(ranked_by, has_label(targets, index))
        per_class[label] = ClassScores(
            **_of_label(decision, tally, index),
            f1=f1,
            roc_auc=ranking.roc_auc(),
            average_precision=ranking.average_precision(),
        )
    ranked = list(per_class.values()) if problem.positive is None else [per_class[problem.positive]]
    return Scores(
        rows=len(targets),
        accuracy=tally.accuracy,
        macro_f1=_mean(tally.f1s()),
        micro_f1=_ratio(2 * sum(tally.correct), sum(tally.support) + sum(tally.predicted)),
        roc_auc=_mean(scores.roc_auc for scores in ranked),
        average_precision=_mean(scores.average_precision for scores in ranked),
        positive=problem.positive,
        baseline=_baseline(problem, truth),
        per_class=per_class,
        confusion=[] if targets.ndim == 2 else _confusion(targets, answers, len(truth.labels)),
    )


def outcome(decision: Decision, probabilities: Floats, truth: Truth) -> Outcome:
    """What thresholds change. It ranks nothing, so it is quick enough to follow a key."""
    answers = decision.answers(probabilities)
    tally = _tally(truth, answers)
    return Outcome(
        **_counts(sum(tally.support), sum(tally.predicted), sum(tally.correct)),
        rows=len(answers),
        coverage=float(np.mean(answers.any(axis=1) if answers.ndim == 2 else answers != ABSTAINS)),
        per_class={
            label: LabelOutcome(**_of_label(decision, tally, index))
            for index, label in enumerate(truth.labels)
        },
    )


def _counts(support: int, predicted: int, correct: int) -> dict[str, Any]:
    shares = {"precision": _ratio(correct, predicted), "recall": _ratio(correct, support)}
    return shares | {"support": support, "predicted": predicted, "correct": correct}


def _of_label(decision: Decision, tally: _Tally, index: int) -> dict[str, Any]:
    thresholds = decision.thresholds or []
    counts = _counts(tally.support[index], tally.predicted[index], tally.correct[index])
    return counts | {"threshold": thresholds[index] if index < len(thresholds) else None}


def _tally(truth: Truth, answers: Targets) -> _Tally:
    targets, classes = truth.targets, len(truth.labels)
    if targets.ndim == 2:
        answers = np.pad(answers, ((0, 0), (0, classes - answers.shape[1])))
        right = (answers == targets).all(axis=1)
        counts = [values.sum(axis=0) for values in (targets, answers, targets & answers)]
    else:
        right = answers == targets
        given = answers[answers != ABSTAINS]
        counts = [np.bincount(values, minlength=classes) for values in (targets, given, targets[right])]
    return _Tally(float(right.mean()), *(values.tolist() for values in counts))


def _baseline(problem: Problem, truth: Truth) -> Baseline:
    multilabel = problem.task == "multilabel"
    answer = (
        np.isin(truth.labels, problem.majority) if multilabel else truth.labels.index(problem.majority[0])
    )
    tally = _tally(truth, np.broadcast_to(answer, truth.targets.shape))
    label = problem.majority if multilabel else problem.majority[0]
    return Baseline(label=label, accuracy=tally.accuracy, macro_f1=_mean(tally.f1s()))


def _confusion(targets: Targets, answers: Targets, classes: int) -> list[tuple[int, int, int]]:
    places = targets.astype(np.int64) * classes + answers
    cells, counts = np.unique(places[answers != ABSTAINS], return_counts=True)
    return list(zip((cells // classes).tolist(), (cells % classes).tolist(), counts.tolist(), strict=True))


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return sum(defined) / len(defined) if defined else None
