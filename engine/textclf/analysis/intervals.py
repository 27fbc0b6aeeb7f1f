"""95% intervals, for the luck of which rows were scored.

They are closed forms of the counts in `Scores`. So they cost a run nothing, and need neither rows nor NumPy:
every epoch of every saved session has them.
"""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from textclf.analysis.scores import ClassScores, Counts, Scores

Interval = tuple[float, float]
Intervals = dict[str, Interval | None]  # By the score's name. None where the score is.
Z = 1.959964
PRIOR_ROWS = 2  # How far a class's score is drawn toward the mean, so that a lucky small class still varies.
_NEARLY_NONE = 1e-6


class _Estimate(NamedTuple):
    value: float
    evidence: int  # The rows that it rests on.
    variance: Callable[[float], float]  # If the true score were this.


def wilson(share: float | None, rows: float) -> Interval | None:
    if share is None or rows <= 0:
        return None
    pull = Z**2 / rows
    middle, reach = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
    return min(max((middle - reach) / (1 + pull), 0), share), max(
        min((middle + reach) / (1 + pull), 1), share
    )


def of_counts(counts: "Counts") -> Intervals:
    return {
        "precision": wilson(counts.precision, counts.predicted),
        "recall": wilson(counts.recall, counts.support),
    }


def of_class(scores: "ClassScores", rows: int) -> Intervals:
    return of_counts(scores) | {name: _of_mean([make(scores, rows)], 0) for name, make in _ESTIMATES.items()}


def of_split(scores: "Scores") -> Intervals:
    classes, rows = list(scores.per_class.values()), scores.rows
    ranked = classes if scores.positive is None else [scores.per_class[scores.positive]]
    correlation, inflation = _shared_errors(scores)
    accuracy = wilson(scores.accuracy, rows)
    involved = sum(map(_involved, classes)) / inflation
    return {
        "accuracy": accuracy,
        "macro_f1": _of_mean([_f1(each, rows) for each in classes], correlation),
        "micro_f1": accuracy
        if scores.confusion and scores.micro_f1 == scores.accuracy
        else _of_mean([_f1_of(scores.micro_f1, involved)], 0),
        "roc_auc": _of_mean([_roc_auc(each, rows) for each in ranked], correlation),
        "average_precision": _of_mean([_average_precision(each, rows) for each in ranked], correlation),
    }


def _involved(scores: "ClassScores") -> int:
    return scores.support + scores.predicted - scores.correct


def _f1(scores: "ClassScores", rows: int) -> _Estimate | None:
    return _f1_of(scores.f1, _involved(scores))


def _f1_of(f1: float | None, involved: float) -> _Estimate | None:
    """F1 is 2J / (1 + J), and J is a plain share: of the rows that have or were given the label, both."""
    if f1 is None:
        return None
    return _Estimate(f1, round(involved), lambda f: f * (1 - f) * (2 - f) ** 2 / 2 / involved)


def _roc_auc(scores: "ClassScores", rows: int) -> _Estimate | None:
    """Hanley and McNeil's variance, in Newcombe's symmetric form."""
    if scores.roc_auc is None:
        return None
    fewer, more = sorted((scores.support, rows - scores.support))

    def variance(area: float) -> float:
        pairs = 1 + (rows / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        return area * (1 - area) * pairs / (fewer * more)

    return _Estimate(scores.roc_auc, fewer, variance)


def _average_precision(scores: "ClassScores", rows: int) -> _Estimate | None:
    """As a share of the label's rows."""
    if scores.average_precision is None:
        return None
    return _Estimate(scores.average_precision, scores.support, lambda p: p * (1 - p) / scores.support)


_ESTIMATES = {"f1": _f1, "roc_auc": _roc_auc, "average_precision": _average_precision}


def _of_mean(estimates: Sequence[_Estimate | None], correlation: float) -> Interval | None:
    """Wilson's interval, for as many rows as would give a share the variance that this mean has."""
    known = [each for each in estimates if each]
    if not known:
        return None
    mean = sum(each.value for each in known) / len(known)
    prior = min(max(mean, _NEARLY_NONE), 1 - _NEARLY_NONE)
    drawn = [(e.value * e.evidence + prior * PRIOR_ROWS) / (e.evidence + PRIOR_ROWS) for e in known]
    spreads = [sqrt(each.variance(value)) for each, value in zip(known, drawn, strict=True)]
    apart, together = sum(spread**2 for spread in spreads), sum(spreads) ** 2
    variance = (apart + correlation * (together - apart)) / len(known) ** 2
    centre = sum(drawn) / len(known)
    return wilson(mean, centre * (1 - centre) / variance)


def _shared_errors(scores: "Scores") -> tuple[float, float]:
    """One wrong row spoils several classes: their mean correlation, and what it multiplies a variance by."""
    rates = [(_involved(each) - each.correct) / scores.rows for each in scores.per_class.values()]
    apart = sum(rate * (1 - rate) for rate in rates)
    together = sum(sqrt(rate * (1 - rate)) for rate in rates) ** 2
    if together <= apart * (1 + _NEARLY_NONE):
        return 1 / max(len(rates) - 1, 1), 1
    wrong = 1 - scores.accuracy
    spoiled = sum(rates) / wrong
    # The mean square of that number. With one label a row it is 1 or 2; else take it as 1 plus a Poisson.
    square = 3 * spoiled - 2 if scores.confusion else spoiled**2 + spoiled - 1
    variance = min(max(wrong * square - sum(rates) ** 2, apart), together)
    return (variance - apart) / (together - apart), variance / apart
