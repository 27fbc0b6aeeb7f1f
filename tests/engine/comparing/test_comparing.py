import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from textclf.comparing import ComparisonResult, Lineup, Panel, compare_sessions, wording
from textclf.comparing.classes import common_classes
from textclf.data import Source, Split, from_memory, make_splits
from textclf.edits import Editor
from textclf.edits.records import Rename
from textclf.errors import SessionError
from textclf.prediction import Predictor
from textclf.sessions import Session, SessionStore
from textclf.settings import choose_settings
from textclf.training import start_run
from topics import TOPICS, topic_rows, write_rows

TEXTS, TRUE_LABELS = zip(*dict(topic_rows(600)).items(), strict=True)
_random = random.Random(0)
LABELS = [_random.choice(list(TOPICS)) if _random.random() < 0.2 else label for label in TRUE_LABELS]
RECORDED = Path(__file__).parents[1] / "runs" / "format-1"


@pytest.fixture
def train(tmp_path):
    def train(name, data=None, **settings):
        settings = choose_settings({"model": "ngram", "threads": 1, "test_share": 0.3} | settings)
        run = start_run(data or from_memory(TEXTS, LABELS), settings, SessionStore(tmp_path / "runs"), name)
        assert run.wait(120) and not run.error
        return run.session

    return train


@pytest.fixture
def editor(tmp_path):
    return Editor(from_memory(TEXTS, LABELS), SessionStore(tmp_path / "edits"))


def rows_in(editor, split):
    return make_splits(editor.labelling.source, test=0.3).rows(split)


def flatter(editor, session):
    """Give the test rows that a model gets wrong its own answers, and return how many they are."""
    rows = rows_in(editor, Split.TEST)
    answers = Predictor(session).answer([TEXTS[row] for row in rows]).labels
    wrong = [(row, answer) for row, answer in zip(rows, answers, strict=True) if answer != LABELS[row]]
    for label in TOPICS:
        editor.label([row for row, answer in wrong if answer == label], label)
    return len(wrong)


def notices(comparison):
    return " ".join(comparison.notices)


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_scores_on_the_same_rows_are_the_runs_own(train, task):
    labels = {
        "binary": [str(label == "login") for label in LABELS],
        "multiclass": LABELS,
        "multilabel": [sorted({*pair} - {"login"}) for pair in zip(LABELS, TRUE_LABELS, strict=True)],
    }[task]
    data = from_memory(TEXTS, labels)
    sessions = [train("loose", data, cost=100), train("tight", data, cost=0.01)]
    comparison = compare_sessions(sessions)
    [outcome] = comparison.outcomes
    assert (comparison.split, outcome.labels, comparison.notices) == ("test", "same", [])
    assert [(each.name, each.values) for each in comparison.differences] == [("cost", ["100.0", "0.01"])]
    for run, paired in zip(comparison.runs, outcome.scores, strict=True):
        own = run.view.test
        assert (paired.accuracy, paired.macro_f1) == pytest.approx((own.accuracy, own.macro_f1))
        for label, scores in paired.per_class.items():
            assert scores.model_dump().items() <= own.per_class[label].model_dump().items()

    rows, [test] = comparison.disagreements(), outcome.tests
    assert len(rows) == test.disagreements > 0
    assert [len(comparison.disagreements(kind=kind)) for kind in ("fixed", "broken")] == [
        test.fixed,
        test.broken,
    ]
    for place, session in enumerate(sessions):
        answers = Predictor(session).answer([row.text for row in rows]).labels
        assert answers == [row.answers[place].label for row in rows]
    assert [row.label for row in rows] == [labels[TEXTS.index(row.text)] for row in rows]


def test_a_real_gain_is_found_and_three_runs_are_corrected_for(train, editor):
    editor.label(rows_in(editor, Split.TRAIN)[::2], "login")
    sessions = [train("spoilt", editor.dataset()), train("clean"), train("again")]
    [outcome] = compare_sessions(sessions).outcomes
    gain, _, none = outcome.tests
    assert (
        wording.verdict(gain) == "clean is better than spoilt on accuracy and macro-F1, by more than noise."
    )
    assert gain.accuracy.p_corrected == pytest.approx(3 * gain.accuracy.p_value)
    assert 0 < gain.accuracy.low < gain.accuracy.difference < gain.accuracy.high
    assert wording.verdict(none) == "again and clean give the same answer on every row."
    assert "corrected for testing 3 pairs" in wording.noise_note(outcome, "test")


@pytest.mark.parametrize("order", [1, -1])
def test_test_labels_edited_toward_a_model_are_no_gain(train, editor, order):
    before = train("before")
    changed = flatter(editor, before)
    comparison = compare_sessions([before, train("after", editor.dataset())][::order])
    own = {run.name: run.view.test.accuracy for run in comparison.runs}
    assert own["before"] < own["after"] == 1
    original, unchanged, edited = comparison.outcomes
    assert [each.accuracy for each in original.scores] == [own["before"]] * 2
    assert (original.labels, unchanged.rows) == ("original", original.rows - changed)
    assert [each.accuracy for each in edited.scores] == [1, 1]
    assert wording.cautions(edited) and not wording.cautions(original)
    assert comparison.differences[0].values[::order] == ["none", f"{changed} rows relabelled"]


def test_rows_that_every_run_has_edited_are_left_out(train, editor):
    changed = flatter(editor, train("guide"))
    comparison = compare_sessions([train("one", editor.dataset()), train("other", editor.dataset(), cost=50)])
    unchanged, edited = comparison.outcomes
    assert (unchanged.labels, unchanged.rows) == ("unchanged", edited.rows - changed)
    assert "the original is not known" in notices(comparison)


def test_merged_classes_and_dropped_rows_hold_for_every_run(train, editor):
    editor.rename_class("billing", "钱")
    editor.rename_class("delivery", "钱")
    editor.drop(rows_in(editor, Split.TEST)[:7])
    comparison = compare_sessions([train("before"), train("after", editor.dataset())])
    [outcome], (before, after) = comparison.outcomes, comparison.runs
    assert outcome.rows == before.view.test.rows - 7 and set(outcome.scores[0].per_class) == {"钱", "login"}
    assert outcome.scores[0].accuracy > before.view.test.accuracy
    assert outcome.scores[1].accuracy == after.view.test.accuracy
    assert "'billing' and 'delivery' count as '钱'" in notices(comparison)
    assert "Edits dropped 7" in notices(comparison)
    assert comparison.common_labels("before", "billing") == comparison.common_labels("after", "钱")


def test_classes_that_swap_names_stay_apart():
    swap = [Rename(old=old, new=new) for old, new in ("at", "ba", "tb")]
    assert common_classes([["a", "b"], ["a", "b"]], [[], swap]).places == [[1, 0], [0, 1]]


def test_copies_of_a_text_count_once(train):
    once = compare_sessions([train("a", cost=100), train("b", cost=0.01)])
    data = from_memory(TEXTS * 3, LABELS * 3)
    thrice = compare_sessions([train("c", data, cost=100), train("d", data, cost=0.01)])
    assert (
        thrice.outcomes[0].rows
        == thrice.runs[0].view.test.rows / 3
        == pytest.approx(once.outcomes[0].rows, abs=3)
    )
    assert "Each text counts once" in notices(thrice)


def test_other_splits_are_tested_on_what_they_share_if_that_is_enough(train):
    comparison = compare_sessions([train("a"), train("b", seed=1)])
    assert (
        20 <= comparison.outcomes[0].rows < comparison.runs[0].view.test.rows and comparison.outcomes[0].tests
    )
    assert (
        "not scored on the same rows" in notices(comparison) and not ComparisonResult.of(comparison).same_rows
    )
    [few] = compare_sessions([train("c", test_share=0.1), train("d", test_share=0.1, seed=1)]).outcomes
    assert not few.tests and "Too few rows" in wording.cautions(few)[0]


def test_a_run_on_another_task_does_not_cost_the_others_their_test(train):
    lists = train("lists", from_memory(TEXTS, [[label, "any"] for label in LABELS]))
    renamed = train("renamed", from_memory(TEXTS, [f"x{label}" for label in LABELS]))
    comparison = compare_sessions([lists, train("a"), renamed, train("b", cost=9)])
    assert [each.paired for each in comparison.standings(comparison.outcomes[0])] == [
        False,
        True,
        False,
        True,
    ]
    assert "multi-label" in comparison.notices[0] and "the tasks differ" in comparison.notices[1]


def test_validation_is_used_where_a_run_has_no_test_rows(train):
    comparison = compare_sessions([train("a"), train("b", test_share=0)])
    assert comparison.split == "validation" and comparison.outcomes[0].tests
    assert "no test score for b" in notices(comparison)


def test_runs_without_weights_rows_or_epochs(train, tmp_path):
    whole = train("whole")
    weightless, bare, unborn, damaged = (
        Session(shutil.copytree(whole.path, tmp_path / name / "whole")) for name in "wxyz"
    )
    for session in (weightless, bare, unborn):
        shutil.rmtree(session.model_folder)
    for path in (*bare.path.glob("*.parquet"), unborn.events_file):
        path.unlink()
    damaged.predictions_file("test").write_text("junk")
    comparison = compare_sessions([whole, weightless, bare, unborn, damaged])
    assert [run.name for run in comparison.pairing.runs] == ["runs/whole", "w/whole"]
    assert [each.accuracy is None for each in comparison.standings(None)] == [
        False,
        False,
        False,
        True,
        False,
    ]
    for words in ("x/whole kept its curves", "y/whole has no scores", "z/whole is not paired"):
        assert words in notices(comparison)
    replies = Panel().ask(comparison.runs[:2], "refund the invoice fee")
    assert replies[0].prediction.label == "billing" and replies[1].problem == "No model was kept"
    json.dumps(ComparisonResult.of(comparison).model_dump(), allow_nan=False)


def test_a_session_named_twice_counts_once(train, tmp_path):
    first, second = train("a"), train("b")
    (tmp_path / "link").symlink_to(first.path)
    assert [run.name for run in Lineup([first, second, first]).runs] == ["a", "b"]
    with pytest.raises(SessionError, match="Nothing to compare"):
        Lineup([first, Session(tmp_path / "link")])


def test_sessions_of_the_first_release_compare():
    comparison = compare_sessions(
        map(Session, sorted(path.parent for path in RECORDED.glob("*/session.json")))
    )
    assert comparison.differences[0].name == "model" and comparison.outcomes
    assert not comparison.outcomes[0].tests and len(comparison.pairing.runs) > 1
    for standing in comparison.standings(comparison.outcomes[0]):
        assert np.isclose(standing.accuracy, standing.run.view.test.accuracy)


def test_a_test_text_that_only_a_refit_learned_is_left_out(train, tmp_path):
    rows = list(zip(TEXTS, LABELS, strict=True))
    parts = {"data": rows[:200], "validation": rows[200:260], "test": rows[250:]}
    source = Source(
        **{name: (str(write_rows(tmp_path / f"{name}.csv", own)),) for name, own in parts.items()}
    )
    refitted, network = train("refitted", source), train("network", source, model="cnn", epochs=1)
    comparison = compare_sessions([refitted, network])
    assert comparison.outcomes[0].rows == len(rows) - 260
    assert "Left out 10 texts that only some of the runs were trained on" in notices(comparison)
