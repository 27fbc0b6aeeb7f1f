"""Every score against scikit-learn's, on seeded random problems with ties and missing classes."""

import numpy as np
import pytest
from sklearn import metrics

from engine.analysis.problems import problem_of
from textclf.analysis.decision import Decision
from textclf.analysis.metrics import score
from textclf.analysis.problem import Truth


def scored(problem, logits, targets, labels=None):
    decision = Decision.fit(problem, logits, targets)
    probabilities = decision.probabilities(logits)
    truth = Truth(labels or problem.labels, targets)
    return score(decision, probabilities, truth), probabilities, decision.answers(probabilities)


def as_floats(values):
    return [np.nan if value is None else value for value in values]


@pytest.mark.parametrize("seed", range(30))
def test_single_label_scores_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    classes, rows = int(rng.integers(2, 7)), int(rng.integers(8, 120))
    problem = problem_of("binary" if classes == 2 else "multiclass", classes)
    targets = np.concatenate([[0, 1], rng.integers(classes, size=rows)])
    logits = rng.normal(size=(len(targets), problem.outputs)).round(1)
    scores, probabilities, answers = scored(problem, logits, targets)

    assert scores.accuracy == pytest.approx(metrics.accuracy_score(targets, answers))
    assert scores.macro_f1 == pytest.approx(metrics.f1_score(targets, answers, average="macro"))
    assert scores.micro_f1 == pytest.approx(metrics.f1_score(targets, answers, average="micro"))
    expected = metrics.precision_recall_fscore_support(
        targets, answers, labels=range(classes), zero_division=np.nan
    )
    for name, values in zip(("precision", "recall", "f1", "support"), expected, strict=True):
        ours = as_floats(getattr(each, name) for each in scores.per_class.values())
        assert ours == pytest.approx(values, nan_ok=True)
    ranked = [0] if classes == 2 else np.unique(targets)
    for ours, measure in (
        (scores.roc_auc, metrics.roc_auc_score),
        (scores.average_precision, metrics.average_precision_score),
    ):
        assert ours == pytest.approx(np.mean([measure(targets == c, probabilities[:, c]) for c in ranked]))
    matrix = np.zeros((classes, classes), int)
    for true, predicted, count in scores.confusion:
        matrix[true, predicted] = count
    assert (matrix == metrics.confusion_matrix(targets, answers, labels=range(classes))).all()
    assert scores.baseline.accuracy == pytest.approx((targets == 0).mean())


@pytest.mark.parametrize("seed", range(15))
def test_multilabel_scores_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    targets = np.vstack([np.eye(4, dtype=bool), rng.random((150, 4)) < [0.5, 0.2, 0.1, 0.02]])
    logits = (targets * 1.5 + rng.normal(size=targets.shape)).round(1)
    scores, probabilities, answers = scored(problem_of("multilabel", 4), logits, targets)

    assert scores.accuracy == pytest.approx(metrics.accuracy_score(targets, answers))
    assert scores.macro_f1 == pytest.approx(metrics.f1_score(targets, answers, average="macro"))
    assert scores.micro_f1 == pytest.approx(metrics.f1_score(targets, answers, average="micro"))
    assert scores.roc_auc == pytest.approx(metrics.roc_auc_score(targets, probabilities))
    assert scores.average_precision == pytest.approx(metrics.average_precision_score(targets, probabilities))


def test_a_label_the_model_never_saw_counts_as_an_error():
    problem = problem_of("multiclass", 3)
    scores, _, _ = scored(problem, np.eye(3)[[0, 1, 2, 0]], np.array([0, 1, 2, 3]), [*problem.labels, "new"])
    assert scores.accuracy == 0.75
    assert scores.per_class["new"].recall == 0


def test_a_useless_model_is_called_out():
    problem, targets = problem_of("multiclass", 3), np.array([0, 0, 0, 1, 2])
    assert "c1 for every row" in scored(problem, np.eye(3)[[1] * 5], targets)[0].warning()
    assert "does not beat" in scored(problem, np.eye(3)[[0, 0, 1, 1, 1]], targets)[0].warning()
    assert scored(problem, np.eye(3)[targets], targets)[0].warning() is None


def test_calibration_recovers_the_true_temperature():
    rng = np.random.default_rng(0)
    true_logits = rng.normal(size=(5000, 4)) * 2
    targets = (true_logits + rng.gumbel(size=true_logits.shape)).argmax(axis=1)
    problem = problem_of("multiclass", 4)
    probabilities = Decision.fit(problem, true_logits * 5, targets).probabilities(true_logits * 5)
    truth = np.exp(true_logits) / np.exp(true_logits).sum(axis=1, keepdims=True)
    assert np.abs(probabilities - truth).max() < 0.03


def test_multilabel_calibration_removes_a_shift():
    rng = np.random.default_rng(0)
    true_logits = rng.normal(size=(8000, 3)) * 2 - 1
    truth = 1 / (1 + np.exp(-true_logits))
    logits = true_logits * 3 + [0, 4, -4]
    decision = Decision.fit(problem_of("multilabel", 3), logits, rng.random(truth.shape) < truth)
    assert np.abs(decision.probabilities(logits) - truth).max() < 0.05


def test_a_few_easy_rows_do_not_make_the_model_certain():
    problem, targets = problem_of("multiclass", 3), np.arange(3)
    assert Decision.fit(problem, np.eye(3), targets).probabilities(np.eye(3)).max() < 0.9


def test_thresholds_maximise_f1_and_rare_labels_share_one():
    rng = np.random.default_rng(1)
    targets = np.zeros((400, 3), bool)
    targets[:120, 0], targets[:3, 1], targets[-4:, 2] = True, True, True
    logits = targets * 2.0 + rng.normal(size=targets.shape)
    scores, probabilities, _ = scored(problem_of("multilabel", 3), logits, targets)
    common, rare, other_rare = scores.per_class.values()
    best = max(metrics.f1_score(targets[:, 0], probabilities[:, 0] >= cut) for cut in probabilities[::4, 0])
    assert common.f1 >= best
    assert rare.threshold == other_rare.threshold
