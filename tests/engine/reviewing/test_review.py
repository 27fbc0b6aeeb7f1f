import numpy as np
import pytest

from textclf.data import Source, load
from textclf.edits import Editor
from textclf.errors import DataError
from textclf.reviewing import Audited, Review
from textclf.sessions import SessionStore
from textclf.settings import Settings
from topics import topic_rows, write_rows

ROWS = [(f"{text} n{number}", label) for number, (text, label) in enumerate(topic_rows(150))]
LONG = "the parcel that you sent to my old address last week is still at the depot and nobody will bring it"


def judged(review):
    return Audited(review.source, list(review.editor.edits), Settings()).judge(threads=1)


@pytest.fixture
def begin(tmp_path):
    def begin(rows, test=None):
        (folder := tmp_path / "data").mkdir()
        write_rows(folder / "train.csv", rows)
        if test:
            write_rows(folder / "test.csv", test)
        review = Review(load(Source(data=(str(folder),))), SessionStore(tmp_path / "sessions"))
        review.take_judgement(judgement := judged(review))
        for name, groups in judgement.audited.copies().items():
            review.add_list(name, groups)
        return review

    return begin


def left_of(review, text):
    rows = [row for row, own in enumerate(review.source.texts.to_pylist()) if own.startswith(text)]
    return [(review.split(row), review.labels(row)) for row in rows if not review.labelling.dropped[row]]


def test_rows_keep_their_opinions_after_earlier_rows_are_dropped(begin):
    review = begin([*ROWS, ("invoice refund payment fee receipt", "login")])
    review.drop(range(20))
    review.take_judgement(judged(review))
    assert review.lists["wrong"].rows[0] == 150
    assert review.opinion(150).suggested == ["billing"]
    assert review.opinion(3) is None


def test_a_label_that_was_kept_is_not_suspected_again(begin):
    review = begin([*ROWS, ("invoice refund payment fee receipt", "login")])
    review.label([150], ["login"])
    review.take_judgement(judged(review))
    assert 150 not in review.lists["wrong"].rows


def test_suggestions_follow_renames_merges_and_their_undoing(begin):
    review = begin(ROWS)
    before = review.opinion(0)
    review.rename_class("billing", "money")
    assert review.opinion(0).suggested == ["money"]
    review.rename_class("money", "login")
    chances = dict(before.likeliest)
    assert review.opinion(0).likeliest[0] == ("login", pytest.approx(chances["billing"] + chances["login"]))
    review.undo()
    review.take_judgement(judged(review))
    review.undo()
    assert review.opinion(0).suggested == ["billing"]


def test_a_new_judgement_leaves_what_has_been_seen_as_it_was(begin):
    review = begin([(text, label if place < 30 else "") for place, (text, label) in enumerate(ROWS)])
    before = review.lists["unlabelled"].rows.tolist()
    opinions = [review.opinion(row) for row in before[2:8]]
    for row in (*before[:2], *before[-40:]):
        review.label([row], [ROWS[row][1]])
    review.take_judgement(judged(review), "unlabelled", range(2, 8))
    after = review.lists["unlabelled"].rows.tolist()
    assert after[:8] == before[:8] and [review.opinion(row) for row in after[2:8]] == opinions
    assert sorted(after[8:]) == sorted(before[8:-40]) and after[8:] != before[8:-40]


def test_one_label_settles_a_conflict(begin):
    review = begin([*ROWS, (LONG, "login"), (LONG, "delivery")])
    conflicts = review.lists["conflicts"]
    assert (conflicts.left, conflicts.after(0)) == (1, 2)
    review.label([151], ["delivery"])
    assert conflicts.left == 0 and review.labels(150) == ["delivery"]


def test_the_copy_that_is_kept_has_the_chosen_label_and_one_undo_restores_both(begin):
    review = begin([*ROWS, (LONG, "login"), (LONG, "delivery"), (LONG, "login")])
    duplicates, before = review.lists["duplicates"], left_of(review, LONG)
    review.keep_one(duplicates, duplicates.place_of(151))
    assert [labels for _, labels in left_of(review, LONG)] == [["delivery"]] and duplicates.left == 0
    review.undo()
    assert left_of(review, LONG) == before and not review.editor.edits


@pytest.mark.parametrize("trained_on", [LONG, f"{LONG} now"])
def test_overlap_loses_its_training_rows_whichever_row_is_chosen(begin, trained_on):
    test = [*[(f"{text} held", label) for text, label in topic_rows(30, seed=1)], (LONG, "delivery")]
    review = begin([*ROWS, *[(trained_on, "delivery")] * 2], test)
    overlap = review.lists["overlap"]
    review.keep_one(overlap, overlap.place_of(150))
    assert left_of(review, LONG) == [("test", ["delivery"])]
    assert not overlap.open[overlap.place_of(150)]


def test_every_group_keeps_one_row(begin):
    review = begin([*ROWS, *ROWS[:10], *ROWS[:3]])
    review.keep_one(review.lists["duplicates"])
    assert sorted(review.editor.dataset().texts.to_pylist()) == sorted(text for text, _ in ROWS)


def test_a_search_is_narrowed_by_the_labels_of_now(begin):
    review = begin(ROWS)
    review.label([1], ["billing"])
    review.drop([3])
    review.list_search(np.arange(7), label="billing")
    assert review.lists["search"].rows.tolist() == [0, 1, 6]


def test_an_earlier_edit_is_taken_back_alone_and_for_good(begin, tmp_path):
    review = begin(ROWS)
    review.rename_class("login", "access")
    review.drop([0])
    review.drop([1])
    with pytest.raises(DataError, match="Later edits"):
        review.take_back(review.editor.edits[0])
    review.take_back(review.editor.edits[1])
    again = Editor(review.source, SessionStore(tmp_path / "sessions"))
    assert np.flatnonzero(again.labelling.dropped).tolist() == [1]
