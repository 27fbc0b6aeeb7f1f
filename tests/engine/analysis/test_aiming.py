"""The rule that thresholds follow, and choosing them so that a target holds on new rows."""

import numpy as np
import pytest
from sklearn import metrics

from engine.analysis.problems import CLASSES, drawn, one_hot
from textclf.analysis import aiming
from textclf.analysis.metrics import outcome, score
from textclf.analysis.problem import ABSTAINS
from textclf.analysis.targets import NEVER, Target
from textclf.errors import SettingsError


def test_the_most_probable_label_that_reaches_its_threshold_wins():
    decision = drawn("multiclass", 1, np.random.default_rng(0))[0].with_thresholds([0.7, 0.3, 0.2, 1, 1])
    rows = np.array([[0.7, 0.3, 0, 0, 0], [0.45, 0.3, 0.25, 0, 0], [0.6, 0.25, 0.15, 0, 0]])
    assert decision.problem.names(decision.answers(rows)) == ["c0", "c1", None]


@pytest.mark.parametrize("label", [0, 1])
def test_a_plain_binary_threshold_never_abstains_whatever_the_rounding(label):
    decision, probabilities, _ = drawn("binary", 300, np.random.default_rng(0))
    rounded = probabilities.astype(np.float32)
    for value in (0, 1, *probabilities[:, label]):
        answers = aiming.with_value(decision, float(value), [label]).answers(rounded)
        clear = abs(probabilities[:, label] - value) > 1e-6
        assert ABSTAINS not in answers
        assert ((answers == label) == (probabilities[:, label] > value))[clear].all()


@pytest.mark.parametrize("task", CLASSES)
@pytest.mark.parametrize("seed", range(6))
def test_what_thresholds_do_matches_scikit_learn(task, seed):
    rng, classes = np.random.default_rng(seed), CLASSES[task]
    decision, probabilities, truth = drawn(task, 90, rng, digits=1)
    decision = decision.with_thresholds(rng.uniform(0.3, 0.95, classes).tolist())
    has, given = (one_hot(each, classes) for each in (truth.targets, decision.answers(probabilities)))
    ours = outcome(decision, probabilities, truth)
    assert ours.coverage == pytest.approx(given.any(axis=1).mean())
    for name, measure in (("precision", metrics.precision_score), ("recall", metrics.recall_score)):
        assert getattr(ours, name) == pytest.approx(measure(has, given, average="micro"))
        own = np.array([getattr(each, name) for each in ours.per_class.values()], float)
        assert own == pytest.approx(measure(has, given, average=None, zero_division=np.nan), nan_ok=True)
    scores = score(decision, probabilities, truth)
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(has, given))
    assert scores.micro_f1 == pytest.approx(metrics.f1_score(has, given, average="micro"))


@pytest.mark.parametrize("task", CLASSES)
@pytest.mark.parametrize(("aim", "value"), [("precision", 0.9), ("recall", 0.45), ("coverage", 0.7)])
def test_a_target_is_met_on_validation_and_holds_on_new_rows(task, aim, value):
    rng, target, reached = np.random.default_rng(0), Target(aim=aim, value=value), []
    _, *new_rows = drawn(task, 10_000, rng)
    for _ in range(20):
        decision, probabilities, truth = drawn(task, 1000, rng)
        if aim == "coverage":
            chosen = aiming.for_coverage(decision, value, probabilities)
        else:
            chosen = aiming.for_each_label(
                decision, target, range(CLASSES[task]), probabilities, truth.targets
            )
        here, there = outcome(chosen, probabilities, truth), outcome(chosen, *new_rows)
        for label in truth.labels:
            if here.per_class[label].threshold != NEVER:
                assert here.meets(target, label)
                reached.append(there.reached(target, label))
    assert len(reached) > 18 * CLASSES[task]
    assert value - 0.01 < np.mean(reached) < value + 0.04


def test_one_lucky_row_does_not_meet_a_precision():
    decision, probabilities, truth = drawn("multilabel", 500, np.random.default_rng(0))
    probabilities[:, 0] = np.linspace(0.6, 0, 500)
    truth.targets[:, 0] = np.arange(500) % 10 == 0
    chosen = aiming.for_each_label(decision, Target.of("precision", 0.9), [0], probabilities, truth.targets)
    assert chosen.thresholds == [NEVER, *decision.thresholds[1:]]


def test_a_recall_leaves_a_label_with_no_rows_as_it_was():
    decision, probabilities, truth = drawn("multilabel", 100, np.random.default_rng(0))
    truth.targets[:, 1] = False
    chosen = aiming.for_each_label(decision, Target.of("recall", 0.9), range(4), probabilities, truth.targets)
    assert chosen.thresholds[1] == decision.thresholds[1] != chosen.thresholds[0]


def test_targets_are_read_as_people_type_them():
    typed = ["Precision 95%", "0.9 recall", "c 80 %", " .7 "]
    assert [str(Target.parse(text)) for text in typed] == [
        "95% precision",
        "90% recall",
        "80% coverage",
        "threshold 0.7",
    ]
    for text in ("", "precision", "precision 95", "nan", "-0.1", "f1 0.9", "recall precision 0.5"):
        with pytest.raises(SettingsError):
            Target.parse(text)
