"""The intervals hold the true score about 95 times in 100, and are no wider than that needs."""

from collections import defaultdict

import numpy as np
import pytest
from scipy.stats import binomtest

from engine.analysis.problems import CLASSES, drawn
from textclf.analysis.intervals import wilson
from textclf.analysis.metrics import score
from textclf.analysis.problem import Truth


@pytest.mark.parametrize(("right", "rows"), [(0, 1), (0, 9), (7, 7), (13, 40), (990, 1000)])
def test_a_share_has_wilsons_interval(right, rows):
    expected = binomtest(right, rows).proportion_ci(method="wilson")
    assert wilson(right / rows, rows) == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize("task", CLASSES)
def test_coverage_by_simulation(task):
    rng = np.random.default_rng(0)
    true, trials = score(*drawn(task, 100_000, rng)), defaultdict(list)
    for _ in range(600):
        sample = score(*drawn(task, 400, rng))
        for label in (None, "c1"):
            own, wanted = (each.per_class[label] if label else each for each in (sample, true))
            for name, (low, high) in sample.intervals(label).items():
                held = low <= getattr(wanted, name) <= high
                trials[label, name].append((held, high - low, getattr(own, name)))
    for name, values in trials.items():
        held, widths, estimates = np.transpose(values)
        assert held.mean() >= 0.91, name
        assert widths.mean() < 1.6 * 2 * 1.96 * estimates.std(), name


@pytest.mark.parametrize("task", CLASSES)
@pytest.mark.parametrize("rows", [1, 2, 5, 30])
@pytest.mark.parametrize("model", ["fair", "perfect", "always wrong"])
def test_every_defined_score_lies_in_an_interval_of_some_width(task, rows, model):
    decision, probabilities, truth = drawn(task, rows, np.random.default_rng(rows))
    answers = decision.answers(probabilities)
    wrong = ~answers if task == "multilabel" else (answers + 1) % CLASSES[task]
    targets = {"fair": truth.targets, "perfect": answers, "always wrong": wrong}[model]
    reported = score(decision, probabilities, Truth(truth.labels, targets)).reported()
    for scores in (reported, *reported["per_class"].values()):
        for name, ends in scores["intervals"].items():
            assert (ends is None) == (scores[name] is None), name
            assert ends is None or (0 <= ends[0] <= scores[name] <= ends[1] <= 1 and ends[0] < ends[1])
