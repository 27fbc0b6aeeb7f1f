"""Curves and calibration against scikit-learn's, on seeded random problems with ties."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from engine.analysis.problems import CLASSES, drawn, one_hot
from textclf.analysis.curves import MOST_POINTS, of_all, of_label


def assert_agrees(curves, has, scores):
    false, true, _ = metrics.roc_curve(has, scores, drop_intermediate=False)
    assert np.allclose(curves.roc, np.c_[false, true])
    precision, recall, _ = metrics.precision_recall_curve(has, scores)
    assert np.allclose(curves.precision_recall, np.c_[recall, precision][-2::-1])
    assert curves.roc_auc == pytest.approx(metrics.roc_auc_score(has, scores))
    assert curves.average_precision == pytest.approx(metrics.average_precision_score(has, scores))


def assert_calibration_agrees(calibration, has, scores):
    seen, said = calibration_curve(has, scores, n_bins=10)
    assert np.allclose(calibration.points, np.c_[said, seen])
    assert sum(calibration.rows) == len(has)
    assert calibration.error == pytest.approx(np.average(abs(seen - said), weights=calibration.rows))


@pytest.mark.parametrize("task", CLASSES)
@pytest.mark.parametrize("seed", range(6))
def test_curves_match_scikit_learn(task, seed):
    _, probabilities, truth = drawn(task, 40, np.random.default_rng(seed), digits=0)
    has = one_hot(truth.targets, CLASSES[task])
    own, pooled = of_label(probabilities, truth.targets, 0), of_all(probabilities, truth.targets)
    assert_agrees(own, has[:, 0], probabilities[:, 0])
    assert_calibration_agrees(own.calibration, has[:, 0], probabilities[:, 0])
    assert_agrees(pooled, has.ravel(), probabilities.ravel())
    if task == "multilabel":
        assert_calibration_agrees(pooled.calibration, has.ravel(), probabilities.ravel())
    else:
        right = probabilities.argmax(1) == truth.targets
        assert_calibration_agrees(pooled.calibration, right, probabilities.max(1))


def test_a_long_curve_is_thinned_and_keeps_its_area():
    _, probabilities, truth = drawn("multiclass", 20_000, np.random.default_rng(0))
    curves = of_label(probabilities, truth.targets, 4)
    assert len(curves.roc) <= MOST_POINTS + 1
    assert metrics.auc(*np.transpose(curves.roc)) == pytest.approx(curves.roc_auc, abs=1e-3)


def test_a_label_with_no_rows_has_no_curve():
    curves = of_label(np.array([[0.3, 0.7], [0.6, 0.4]]), np.array([0, 0]), 1)
    assert (curves.roc, curves.precision_recall, curves.roc_auc) == ([], [], None)
