import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from textclf.comparing import significance
from textclf.comparing.label_sets import LabelSets
from textclf.comparing.significance import accuracy_gap, holm, macro_f1_gap


def answered(random, truth, classes, skill):
    if truth.ndim == 2:
        return truth ^ (random.random(truth.shape) > skill)
    return np.where(random.random(len(truth)) < skill, truth, random.integers(classes, size=len(truth)))


def made_up(random, rows, classes, multilabel=False, skills=(0.8, 0.8)):
    """Classes of very different sizes, and two runs that agree on many rows, as real ones do."""
    shares = 1 / np.arange(1, classes + 1)
    if multilabel:
        truth = random.random((rows, classes)) < shares / 2
    else:
        truth = random.choice(classes, rows, p=shares / shares.sum())
    common, alike = answered(random, truth, classes, 0.8), random.random(rows) < 0.4
    runs = [answered(random, truth, classes, skill) for skill in skills]
    for run in runs:
        run[alike] = common[alike]
    return truth, *runs


def f1_gap(columns, classes):
    sets = LabelSets(list(map(str, range(classes))), columns[0].ndim == 2)
    return macro_f1_gap(sets.cells(*(sets.encode(column, range(classes)) for column in columns)))


def plain_f1(truth, answers, classes):
    """Over the last axis."""
    truth, answers = (values[..., None] == np.arange(classes) for values in (truth, answers))
    bottoms = truth.sum(-2) + answers.sum(-2)
    return (2 * (truth & answers).sum(-2) / np.maximum(bottoms, 1)).sum(-1) / (bottoms > 0).sum(-1)


@pytest.mark.parametrize(
    ("fixed", "broken"), [(0, 1), (5, 0), (7, 7), (8, 7), (3, 12), (140, 101), (50_000, 50_700), (900, 0)]
)
def test_the_accuracy_test_is_scipys_exact_one(fixed, broken):
    expected = stats.binomtest(fixed, fixed + broken).pvalue
    assert accuracy_gap(fixed, broken, 200_000).p == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_f1_difference_is_scikit_learns(seed, multilabel):
    truth, first, second = columns = made_up(np.random.default_rng(seed), 80, 12, multilabel)
    scores = [f1_score(truth, run, average="macro", zero_division=np.nan) for run in (first, second)]
    assert f1_gap(columns, 12).difference == pytest.approx(scores[1] - scores[0])


@pytest.mark.parametrize(("seed", "rows", "classes"), [(0, 40, 5), (1, 200, 4), (2, 700, 2)])
def test_the_f1_test_is_scipys_permutation_test(seed, rows, classes):
    truth, first, second = columns = made_up(np.random.default_rng(seed), rows, classes, skills=(0.6, 0.67))

    def gap(one, other, axis):
        return plain_f1(truth, other, classes) - plain_f1(truth, one, classes)

    expected = stats.permutation_test(
        (first, second), gap, permutation_type="samples", n_resamples=3000, rng=0
    )
    assert f1_gap(columns, classes).p == pytest.approx(expected.pvalue, abs=0.04)


def test_the_f1_error_is_the_jackknifes():
    truth, first, second = columns = made_up(np.random.default_rng(0), 60, 15)
    kept = [np.delete(np.arange(60), row) for row in range(60)]
    gaps = [plain_f1(truth[k], second[k], 15) - plain_f1(truth[k], first[k], 15) for k in kept]
    assert f1_gap(columns, 15).error == pytest.approx(np.sqrt(59 * np.var(gaps)))


@pytest.mark.parametrize(
    ("rows", "classes", "multilabel", "shuffled"),
    [(60, 3, False, True), (300, 30, False, True), (150, 5, True, True), (3000, 30, False, False)],
)
def test_equal_runs_are_seldom_told_apart(monkeypatch, rows, classes, multilabel, shuffled):
    monkeypatch.setattr(significance, "SHUFFLES", 199)
    monkeypatch.setattr(significance, "MOST_SHUFFLED_CELLS", 4000 * shuffled)
    random, alarms = np.random.default_rng(0), []
    for _ in range(300):
        truth, *runs = columns = made_up(random, rows, classes, multilabel)
        first, second = ((run == truth).reshape(rows, -1).all(axis=1) for run in runs)
        accuracy = accuracy_gap(int((second & ~first).sum()), int((first & ~second).sum()), rows)
        alarms.append([accuracy.p < 0.05, f1_gap(columns, classes).p < 0.05])
    assert (np.mean(alarms, axis=0) < 0.08).all() and np.any(alarms, axis=0).all()


def test_intervals_hold_the_true_difference(monkeypatch):
    monkeypatch.setattr(significance, "MOST_SHUFFLED_CELLS", 0)
    random = np.random.default_rng(0)
    truth, first, second = population = made_up(random, 200_000, 4, skills=(0.6, 0.8))
    true = (second == truth).mean() - (first == truth).mean(), f1_gap(population, 4).difference
    held = []
    for _ in range(400):
        rows = random.integers(200_000, size=300)
        one, other = (run[rows] == truth[rows] for run in (first, second))
        gaps = (
            accuracy_gap(int((other & ~one).sum()), int((one & ~other).sum()), 300),
            f1_gap([column[rows] for column in population], 4),
        )
        held.append(
            [g.interval(0.95)[0] <= t <= g.interval(0.95)[1] for g, t in zip(gaps, true, strict=True)]
        )
    assert np.mean(held, axis=0) == pytest.approx(0.95, abs=0.03)


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert holm([0.7, 0.8]) == [1, 1] and holm([]) == []
