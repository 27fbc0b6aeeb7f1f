import json

import numpy as np
import pytest

from engine.data.samples import (
    CLASSES,
    HEADER,
    LABELS,
    ROWS,
    TAGS,
    TEXTS,
    json_lines,
    many_rows,
    pairs,
    read,
    records,
    says,
)
from textclf.data import from_memory, hash_texts, match_labels
from textclf.errors import DataError


def labelled(cells, name="label"):
    return [["text", name], *([text, cells[at % len(cells)]] for at, text in enumerate(TEXTS))]


def labels_of(dataset):
    return [label for _, label in pairs(dataset)]


def flags(tags, yes=1, no=0):
    return [
        ["text", *CLASSES],
        *([text, *(yes if c in row else no for c in CLASSES)] for text, row in zip(TEXTS, tags, strict=True)),
    ]


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["10", "2", "-1"], ("-1", "2", "10")),
        (["class 10", "class 2"], ("class 2", "class 10")),
        (["007", "07", "7"], ("007", "07", "7")),
        (["None", "NA", "null"], ("NA", "None", "null")),
        (["1", "1.0", "2.000000e+00", "２"], ("1", "2")),
        (["3.1", "3.10"], ("3.1", "3.10")),
        (["a b", "a b", "A  B", "c"], ("a b", "c")),
        (["café", "cafe\u0301", "tea"], ("café", "tea")),
        (["0", "1", "NaN", "#N/A"], ("0", "1")),
        (["Sci/Tech", "World"], ("Sci/Tech", "World")),
        (["Arts, culture", "Arts", "Sport"], ("Arts", "Arts, culture", "Sport")),
        (["very good", "good", "very bad", "bad"], ("bad", "good", "very bad", "very good")),
        (["[/url]", "[b]"], ("[/url]", "[b]")),
        (["(0, 10]", "[1-5]"], ("(0, 10]", "[1-5]")),
        (["['a']", "['b']"], ("a", "b")),
    ],
)
def test_labels_are_names(save, cells, names):
    dataset = read(save(labelled(cells)))
    assert (dataset.labels, dataset.targets.ndim) == (names, 1)


def test_spellings_merge_across_splits_under_the_training_one(save):
    dataset = read(save([HEADER, *ROWS[:3]]), test=[save(labelled(["BILLING"]), "other.csv")])
    assert dataset.labels == CLASSES
    assert says(dataset, "'BILLING' into 'billing'")


def test_labels_match_by_the_same_rule():
    assert match_labels(["Login ", "1.0", "01", "new"], ["1", "login"]) == [1, 0, -1, -1]


@pytest.mark.parametrize(
    "write",
    [
        json.dumps,
        str,
        lambda tags: str(tuple(tags)),
        lambda tags: str(np.array(tags)),
        lambda tags: f"[{', '.join(tags)}]",
        lambda tags: f"{{{','.join(tags)}}}",
        *(separator.join for separator in ("|", ";", ",", ", ", " ", "+", "\n")),
    ],
)
@pytest.mark.parametrize("name", ["label", "tags"])
def test_several_labels_in_a_cell(save, write, name):
    tags = [*TAGS[:11], []]
    assert labels_of(read(save(labelled(list(map(write, tags)), name)))) == tags


def test_an_empty_list_is_no_label_applying_and_null_is_unlabelled(save):
    tags = [["a", "b"], [], None, "a"]
    dataset = read(save(json_lines(records(zip(TEXTS, tags, strict=False))), "data.jsonl"))
    assert labels_of(dataset) == [["a", "b"], [], None, ["a"]]


@pytest.mark.parametrize(
    "marks", [(1, 0), (1.0, 0.0), ("TRUE", "FALSE"), ("yes", "no"), ("x", ""), (1, ""), (1, -1)]
)
def test_a_column_a_label(save, marks):
    tags = [*TAGS[:11], []]
    assert labels_of(read(save(flags(tags, *marks)))) == tags


def test_one_hot_columns_are_one_label_unless_they_are_given(save):
    path = save(flags([[label] for label in LABELS]))
    assert pairs(read(path)) == ROWS
    assert read(path, label=CLASSES).task == "multilabel"
    assert read(path, label=("login",)).labels == ("0", "1")


def test_flags_of_minus_one_are_unlabelled(save):
    dataset = read(save(flags(TAGS)), test=[save(flags(TAGS, -1, -1), "other.csv")])
    assert labels_of(dataset) == TAGS + [None] * 12


def test_a_stray_value_among_flags_is_named(save):
    rows = flags(TAGS)
    rows[4][2] = "maybe"
    for options in ({"label": CLASSES}, {}):
        with pytest.raises(DataError, match="line 5 has 'maybe'"):
            read(save(rows), **options)


def test_gaps_among_flags_are_reported(save):
    rows = [[*row, 0] for row in flags(TAGS)]
    rows[0][-1], rows[1][2] = "returns", "NaN"
    dataset = read(save(rows))
    assert labels_of(dataset) == TAGS
    assert says(dataset, "blank label cell", "line 2")
    assert says(dataset, "No row has the label 'returns'")


def test_numbered_label_columns_and_vectors(save):
    rows = [[text, *[*tags, ""][:2]] for text, tags in zip(TEXTS, TAGS, strict=True)]
    assert labels_of(read(save([["text", "tag1", "tag2"], *rows]))) == TAGS
    assert labels_of(read(save(labelled(["[1, 0, 1]", "[0, 1, 0]"]))))[:2] == [["0", "2"], ["1"]]
    spacy = [
        {"text": text, "cats": {c: float(c in tags) for c in CLASSES}}
        for text, tags in zip(TEXTS, TAGS, strict=True)
    ]
    assert labels_of(read(save(json_lines(spacy), "data.jsonl"))) == TAGS


def test_the_task_and_separator_can_be_overridden(save):
    path = save(labelled(["a", "b", "a|b"]))
    assert read(path, task="multiclass").labels == ("a", "a|b", "b")
    assert read(save(labelled(["a~b", "c"])), label_separator="~").labels == ("a", "b", "c")
    with pytest.raises(DataError, match="not binary"):
        read(save([HEADER, *ROWS]), task="binary")
    with pytest.raises(DataError, match="multi-label"):
        read(save(flags(TAGS)), task="multiclass")


@pytest.mark.parametrize(("training", "has_labels"), [(["0", "1"], False), (["-1", "1"], True)])
def test_a_test_split_of_minus_one(save, training, has_labels):
    dataset = read(save(labelled(training)), test=[save(labelled(["-1"]), "other.csv")])
    assert dataset.labels == tuple(training)
    assert dataset.labelled[12:].tolist() == [has_labels] * 12


def test_classes(save):
    path = save([HEADER, *ROWS])
    dataset = read(path, classes=("Login", "billing"))
    assert (dataset.task, pairs(dataset)) == ("binary", [row for row in ROWS if row[1] != "delivery"])
    with pytest.raises(DataError, match="No such class: 'spam'"):
        read(path, classes=("spam",))
    assert labels_of(read(save(flags(TAGS)), classes=CLASSES[:2])) == [
        [t for t in tags if t != "login"] for tags in TAGS
    ]


def test_limit_is_stratified_whatever_the_order(save):
    rows = [*many_rows(600, classes="a"), *many_rows(300, 1, classes="b"), ["The only one of its kind", "c"]]
    dataset = read(save([HEADER, *rows]), limit=91)
    assert dataset.label_counts() == {"a": 60, "b": 30, "c": 1}
    assert sorted(pairs(read(save([HEADER, *rows[::-1]]), limit=91))) == sorted(pairs(dataset))


def test_from_memory():
    assert pairs(from_memory(TEXTS, LABELS)) == ROWS
    assert labels_of(from_memory(np.array(TEXTS), TAGS)) == TAGS
    assert labels_of(from_memory(TEXTS[:4], np.array([1, 2, np.nan, 1]))) == ["1", "2", None, "1"]
    assert labels_of(from_memory(TEXTS[:2], np.array([[1, 0, 1], [0, 0, 0]], bool))) == [["0", "2"], []]
    assert from_memory(["a", None, " ", "b"], ["x"] * 4).row_numbers.tolist() == [1, 4]
    with pytest.raises(DataError, match="12 texts and 2 labels"):
        from_memory(TEXTS, LABELS[:2])


def test_identity_follows_content(save):
    dataset = read(save([HEADER, *ROWS]))
    assert dataset.hashes.tolist() == hash_texts(TEXTS).tolist()
    assert hash_texts(dataset.texts[3:5]).tolist() == dataset.hashes[3:5].tolist()
    assert (
        dataset.fingerprint
        == from_memory(TEXTS, LABELS).fingerprint
        != from_memory(TEXTS, LABELS[::-1]).fingerprint
    )
