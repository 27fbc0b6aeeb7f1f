import csv
import json
import random

import numpy as np
import pytest

import textclf
from textclf.data import ReadOptions, Source, Split, load, make_splits
from textclf.edits import Editor, export_corrected, with_edits
from textclf.errors import DataError
from textclf.sessions import SessionStore
from topics import topic_rows, write_rows

ROWS = [(f"{text} n{number}", label) for number, (text, label) in enumerate(topic_rows(300))]


def read(path, rows=None, header=("text", "label"), **options):
    if rows is not None:
        write_rows(path, rows, header)
    return load(Source(data=(str(path),), options=ReadOptions(**options)))


def labels_by_text(dataset):
    return {text: dataset.label_of(row) for row, text in enumerate(dataset.texts.to_pylist())}


def sides_by_text(dataset):
    return dict(zip(dataset.texts.to_pylist(), make_splits(dataset).membership.tolist(), strict=True))


@pytest.fixture
def store():
    return SessionStore()


@pytest.mark.parametrize("seed", range(6))
def test_any_edits_do_what_they_say_and_move_no_row(tmp_path, store, seed):
    rng = random.Random(seed)
    rows = [(text, label if rng.random() < 0.8 else "") for text, label in ROWS]
    source = read(tmp_path / "a.csv", rows)
    editor, history = Editor(source, store), [{text: label or None for text, label in rows}]
    for step in range(40):
        expected, chosen = dict(history[-1]), rng.sample(range(len(rows)), rng.choice([1, 1, 5]))
        classes, texts = editor.labelling.labels, [rows[row][0] for row in chosen]
        match rng.choice(["label", "label", "label", "drop", "rename", "undo"]):
            case "label":
                editor.label(chosen, label := rng.choice([*classes, f"new {step}"]))
                expected |= {text: label for text in texts if text in expected}
            case "drop":
                editor.drop(chosen)
                expected = {text: label for text, label in expected.items() if text not in texts}
            case "rename":
                editor.rename_class(old := rng.choice(classes), new := rng.choice([*classes, f"c{step}"]))
                expected = {text: new if label == old else label for text, label in expected.items()}
            case "undo":
                if editor.undo():
                    history.pop()
                expected = history.pop()
        history.append(expected)
        assert labels_by_text(editor.dataset()) == expected

    edited = with_edits(read(tmp_path / "a.csv"), store)
    assert labels_by_text(edited) == history[-1]
    before = sides_by_text(source)
    for text, side in sides_by_text(edited).items():
        was_labelled_since = before[text] == Split.UNLABELLED and history[-1][text]
        assert side == (Split.TRAIN if was_labelled_since else before[text])


def test_edits_follow_a_later_export_under_another_name(tmp_path, store):
    editor = Editor(read(tmp_path / "week1.csv", ROWS[:200]), store)
    editor.label([150], "Other")
    editor.drop([151])
    editor.rename_class("login", "account")
    later = labels_by_text(with_edits(read(tmp_path / "week2.csv", ROWS[:99:-1]), store))
    assert later[ROWS[150][0]] == "Other"
    assert ROWS[151][0] not in later
    assert set(later.values()) == {"billing", "delivery", "account", "Other"}
    assert not any(text in editor.path.read_text() for text, _ in ROWS)


def test_edits_stay_away_from_other_data(tmp_path, store):
    Editor(read(tmp_path / "a.csv", ROWS), store).label([0], "login")
    one_text_in_common = [ROWS[0], *((f"{text} else", label) for text, label in ROWS)]
    assert not with_edits(read(tmp_path / "b.csv", one_text_in_common), store).edited
    another_task = [(text, "login" if row % 10 == 1 else label) for row, (text, label) in enumerate(ROWS)]
    other = with_edits(read(tmp_path / "c.csv", another_task), store)
    assert not other.edited
    assert "give --edits" in other.notices[-1]
    assert with_edits(other, store, store.root / "a.edits.jsonl").edited
    assert not with_edits(read(tmp_path / "a.csv"), store, "none").edited


def test_a_torn_line_loses_no_other_edit(tmp_path, store):
    editor = Editor(source := read(tmp_path / "a.csv", ROWS), store)
    editor.label([0], "login")
    with editor.path.open("a") as file:
        file.write('{"kind": "label", "texts": ["00')
    Editor(source, store).label([1], "login")
    edited = with_edits(source, store)
    assert edited.edited.summary == "2 rows relabelled"
    assert "damaged line 3" in " ".join(edited.notices)
    with pytest.raises(DataError, match="Not an edits file"):
        with_edits(source, store, tmp_path / "a.csv")


def test_two_editors_of_one_set_keep_each_others_work(tmp_path, store):
    source = read(tmp_path / "a.csv", ROWS)
    first, second = Editor(source, store), Editor(source, store)
    first.drop([0])
    second.drop([1, 2])
    first.undo()
    assert with_edits(source, store).edited.summary == "2 rows dropped"


def test_keeping_one_copy_keeps_the_held_out_one(tmp_path, store):
    rows = [(*row, "train") for row in ROWS] + [
        (*ROWS[0], "test"),
        (*ROWS[1], "train"),
        ("x y", "login", "test"),
    ]
    editor = Editor(read(tmp_path / "a.csv", rows, ("text", "label", "split")), store)
    editor.drop([0, 1], keep_one=True)
    assert np.flatnonzero(editor.labelling.dropped).tolist() == [0, 301]


def test_an_unlabelled_copy_of_a_test_text_is_not_trained_on(tmp_path, store):
    sides = sides_by_text(read(tmp_path / "a.csv", ROWS))
    held_out = next(text for text, side in sides.items() if side == Split.TEST)
    editor = Editor(read(tmp_path / "a.csv", [*ROWS, (held_out, ""), ("fresh parcel", "")]), store)
    editor.label([300, 301], "delivery")
    assert make_splits(editor.dataset()).membership[-2:].tolist() == [Split.UNLABELLED, Split.TRAIN]


def test_data_with_no_labels_can_be_labelled_and_trained_on(tmp_path, store):
    editor = Editor(read(tmp_path / "a.csv", [row[:1] for row in ROWS], ["text"]), store)
    for start, label in enumerate(["billing", "delivery", "login"]):
        editor.label(range(start, 150, 3), label)
    result = textclf.train(tmp_path / "a.csv", threads=1)
    assert result.test is None
    assert result.validation.rows == 15
    assert textclf.load(result).predict(["my parcel courier"])[0].label == "delivery"


def test_a_session_keeps_its_edits_and_scores_the_original_labels(tmp_path, store):
    editor = Editor(source := read(path := tmp_path / "a.csv", ROWS), store)
    plain = textclf.train(path, threads=1)
    test_rows = make_splits(source).rows(Split.TEST)
    editor.rename_class("login", "account")
    assert textclf.train(path, threads=1).test_original is None
    editor.label([row for row in test_rows if source.label_of(row) == "billing"][:3], "delivery")
    editor.drop([test_rows[-1]])
    result = textclf.train(path, threads=1, epochs=2)
    assert (plain.test.accuracy, result.test_original.accuracy, result.test_original.rows) == (1, 1, 30)
    assert (result.test.rows, result.test.accuracy) == (29, 26 / 29)

    editor.path.unlink()
    assert textclf.resume(result, epochs=3).test.accuracy == 26 / 29
    assert textclf.evaluate(result, path).test.per_class["account"].support == 100


def test_the_corrected_set_reads_as_the_edited_one(tmp_path, store):
    rows = [(number, text if number != 2 else "", label) for number, (text, label) in enumerate(ROWS)]
    write_rows(tmp_path / "train.csv", rows[:250], ("id", "text", "label"))
    write_rows(tmp_path / "test.csv", rows[250:], ("id", "text", "label"))
    before = (tmp_path / "train.csv").read_bytes()
    editor = Editor(read(tmp_path), store)
    editor.label([0, 260], "other")
    editor.drop([3])
    edited, output = editor.dataset(), store.root / "fixed.csv"
    assert export_corrected(edited, output) == 298
    again = read(output)
    assert labels_by_text(again) == labels_by_text(edited)
    assert again.origin.tolist() == edited.origin.tolist()
    assert all(ROWS[int(row["id"])][0] == row["text"] for row in csv.DictReader(output.open()))
    with pytest.raises(DataError, match="overwrite an input"):
        export_corrected(edited, tmp_path / "train.csv")
    assert (tmp_path / "train.csv").read_bytes() == before


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_multilabel_edits(tmp_path, store, ending):
    lines = [
        {"text": text, "labels": [label, *["urgent"] * (row % 4 == 0)]}
        for row, (text, label) in enumerate(ROWS)
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    editor = Editor(read(tmp_path / "a.jsonl"), store)
    editor.label([0, 1], "vip", "add")
    editor.label([0], "urgent", "remove")
    editor.label([2], [])
    editor.rename_class("delivery", "billing")
    edited = editor.dataset()
    assert [edited.label_of(row) for row in range(5)] == [
        ["billing", "vip"],
        ["billing", "vip"],
        [],
        ["billing"],
        ["billing", "urgent"],
    ]
    export_corrected(edited, tmp_path / f"fixed.{ending}")
    assert labels_by_text(read(tmp_path / f"fixed.{ending}")) == labels_by_text(edited)


def test_undo_in_part_of_the_data_leaves_the_edits_of_the_rest(tmp_path, store):
    whole = Editor(read(tmp_path / "whole.csv", ROWS), store)
    near, far = whole.drop([0]), whole.drop([299])
    part = Editor(read(tmp_path / "part.csv", ROWS[:100]), store)
    assert (part.undo(), part.undo()) == (near, None)
    assert Editor(read(tmp_path / "whole.csv"), store).edits == [far]
