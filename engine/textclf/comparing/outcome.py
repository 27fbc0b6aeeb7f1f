"""Paired runs scored against one choice of labels, and tested against each other."""

from itertools import combinations

import numpy as np
from pydantic import Field

from textclf.analysis.scores import Record
from textclf.cancelling import Cancelled, stop_if
from textclf.comparing.label_sets import LabelSets, f1s, macro_f1
from textclf.comparing.pairing import FEWEST_ROWS, NO_LABEL, LabelChoice, Pairing
from textclf.comparing.significance import Estimate, accuracy_gap, holm, macro_f1_gap
from textclf.data.arrays import Indices

LEVEL = 0.05
MOST_RUNS_ALL_PAIRED = 4  # More are each tested against the first alone.


class ClassResult(Record):
    precision: float | None
    recall: float | None
    f1: float | None
    support: int


class RunResult(Record):
    session: str
    accuracy: float
    macro_f1: float
    per_class: dict[str, ClassResult] = Field(repr=False)


class Gap(Record):
    """A run's score less its baseline's."""

    difference: float
    low: float  # The ends of its 95% interval, widened for the number of pairs.
    high: float
    p_value: float
    p_corrected: float  # By Holm's method, for the number of pairs.
    significant: bool


class PairTest(Record):
    baseline: str
    session: str
    disagreements: int
    fixed: int  # Rows that it gets right and the baseline gets wrong.
    broken: int
    accuracy: Gap
    macro_f1: Gap


class Outcome(Record):
    labels: LabelChoice
    rows: int
    scores: list[RunResult]
    tests: list[PairTest]  # Empty where the rows are too few.


def judge(pairing: Pairing, choice: LabelChoice, cancelled: Cancelled) -> Outcome:
    used = pairing.labels[choice] != NO_LABEL
    truth, answers = pairing.labels[choice][used], pairing.answers[:, used]
    names = [run.name for run in pairing.runs]
    scores = [_result(name, pairing.sets, truth, own) for name, own in zip(names, answers, strict=True)]
    pairs = [
        (first, second)
        for first, second in combinations(range(len(names)), 2)
        if len(truth) >= FEWEST_ROWS and (first == 0 or len(names) <= MOST_RUNS_ALL_PAIRED)
    ]
    right = answers == truth
    swings = [(int((right[b] & ~right[a]).sum()), int((right[a] & ~right[b]).sum())) for a, b in pairs]
    accuracies = _gaps([accuracy_gap(fixed, broken, len(truth)) for fixed, broken in swings])
    estimates = []
    for first, second in pairs:
        stop_if(cancelled)
        estimates.append(macro_f1_gap(pairing.sets.cells(truth, answers[first], answers[second])))
    tests = [
        PairTest(
            baseline=names[first],
            session=names[second],
            disagreements=int((answers[first] != answers[second]).sum()),
            fixed=fixed,
            broken=broken,
            accuracy=accuracy,
            macro_f1=f1,
        )
        for (first, second), (fixed, broken), accuracy, f1 in zip(
            pairs, swings, accuracies, _gaps(estimates), strict=True
        )
    ]
    return Outcome(labels=choice, rows=len(truth), scores=scores, tests=tests)


def _result(name: str, sets: LabelSets, truth: Indices, answers: Indices) -> RunResult:
    cells = sets.cells(truth, answers)
    tops, bottoms = map(cells.total, cells.f1_parts(1))
    columns = (tops / 2, cells.total(cells.present[0]), cells.total(cells.present[1]), f1s(tops, bottoms))
    per_class = {
        label: ClassResult(
            precision=correct / given if given else None,
            recall=correct / support if support else None,
            f1=f1 if given or support else None,
            support=int(support),
        )
        for label, (correct, support, given, f1) in zip(
            sets.classes, np.transpose(columns).tolist(), strict=True
        )
    }
    accuracy, overall = float((truth == answers).mean()), float(macro_f1(tops, bottoms))
    return RunResult(session=name, accuracy=accuracy, macro_f1=overall, per_class=per_class)


def _gaps(estimates: list[Estimate]) -> list[Gap]:
    gaps = []
    for estimate, corrected in zip(estimates, holm([each.p for each in estimates]), strict=True):
        low, high = estimate.interval(1 - LEVEL / len(estimates))
        if not (significant := corrected < LEVEL):  # The test is exact and the interval is not.
            low, high = min(low, 0), max(high, 0)
        gaps.append(
            Gap(
                difference=estimate.difference,
                low=low,
                high=high,
                p_value=estimate.p,
                p_corrected=corrected,
                significant=significant,
            )
        )
    return gaps
