"""The rows behind a session's scores."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from engine.analysis.problems import drawn
from textclf.analysis.metrics import score
from textclf.analysis.problem import Truth
from textclf.errors import SessionError, SettingsError
from textclf.evaluating.mistakes import SplitReview
from textclf.sessions import Session, read_result
from textclf.sessions.rows import ScoredRows

RECORDED = sorted((Path(__file__).parent / "format-1").iterdir())


def reviewed(task):
    """Its last label is one that the model never saw."""
    decision, probabilities, truth = drawn(task, 200, np.random.default_rng(0))
    unseen = np.arange(200) < 5
    if task == "multilabel":
        targets = np.c_[truth.targets, unseen]
    else:
        targets = np.where(unseen, len(truth.labels), truth.targets)
    truth = Truth([*truth.labels, "new"], targets)
    rows = ScoredRows(pa.array(list(map(str, range(200)))), truth, probabilities)
    return SplitReview(decision, rows), score(decision, probabilities, truth)


def confidences(found):
    return [row.confidence for row in found.first(1000)]


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_a_cell_has_its_rows_most_confident_mistake_first(task):
    review, scores = reviewed(task)
    pairs = scores.confused_pairs()
    assert [pair.rows for pair in pairs] == sorted(
        (n for t, p, n in scores.confusion if t != p), reverse=True
    )
    for pair in pairs:
        found = review.find(pair.true, pair.predicted)
        assert {(row.true, row.predicted) for row in found.first(1000)} == {(pair.true, pair.predicted)}
        assert confidences(found) == sorted(confidences(found), reverse=True) and len(found) == pair.rows
        assert found[0].confidence == review.rows.probabilities[int(found[0].text)].max()
    right = confidences(review.find("c1", "c1"))
    assert right == sorted(right) and len(right) == scores.per_class["c1"].correct


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_false_positives_and_misses_add_up_to_the_scores(task):
    review, scores = reviewed(task)
    assert len(review.find()) == round((1 - scores.accuracy) * scores.rows)
    for label, own in scores.per_class.items():
        false, missed = review.find(predicted=label), review.find(true=label)
        assert (len(false), len(missed)) == (own.predicted - own.correct, own.support - own.correct)
        both = confidences(review.involving(label))
        assert both == sorted(confidences(false) + confidences(missed), reverse=True)
    with pytest.raises(SettingsError, match="No such label"):
        review.find("c9")


def test_a_multilabel_row_is_listed_for_its_worst_mistake():
    review, _ = reviewed("multilabel")
    rows = review.find().first(1000)
    assert {(row.about, row.confidence) for row in rows[:5]} == {("new", 1)}
    for row in rows[5:]:
        probabilities = dict(zip(review.labels, review.rows.probabilities[int(row.text)], strict=False))
        sureness = {label: probabilities[label] for label in set(row.predicted) - set(row.true)}
        sureness |= {label: 1 - probabilities[label] for label in set(row.true) - set(row.predicted)}
        assert (row.confidence, row.about) == max((value, label) for label, value in sureness.items())


@pytest.mark.parametrize("folder", RECORDED, ids=lambda path: path.name)
def test_a_recorded_session_has_its_mistakes_curves_and_intervals(folder):
    session = Session(folder)
    result = read_result(session)
    for split in ("validation", "test"):
        review, scores = SplitReview.of(session, split), result.model_dump()[split]
        assert len(review.find()) == round((1 - scores["accuracy"]) * scores["rows"])
        label = review.labels[0]
        assert review.curves(label).roc_auc == pytest.approx(scores["per_class"][label]["roc_auc"])
        assert scores["intervals"]["accuracy"][0] < scores["intervals"]["accuracy"][1]
    with pytest.raises(SessionError, match="No rows of epoch 99"):
        SplitReview.of(session, "validation", epoch=99)
