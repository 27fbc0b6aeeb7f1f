import random
from dataclasses import replace

import numpy as np
import pytest

from textclf.auditing import candidates, find_copies, folds, judge_labels
from textclf.auditing.words import Reading
from textclf.cancelling import CancelledError
from textclf.data import Split, Splits, from_memory, make_splits
from topics import FILLER, TOPICS, topic_rows


def judge(data, **options):
    return judge_labels(data, make_splits(data), **{"threads": 1} | options)


def made_up(classes, rows, word=lambda label, number: f"w{label}x{number}", joint=" "):
    rng = random.Random(0)
    labels = [index % classes for index in range(rows)]
    texts = [
        joint.join([*(word(label, rng.randrange(6)) for _ in range(4)), *rng.choices(FILLER, k=4)])
        for label in labels
    ]
    return texts, [f"class {label}" for label in labels]


def flipped(labels, count=12):
    rng, noisy = random.Random(1), list(labels)
    rows = rng.sample(range(len(labels)), count)
    for row in rows:
        noisy[row] = rng.choice(sorted(set(labels) - {labels[row]}))
    return noisy, rows


@pytest.mark.parametrize(
    "texts, labels",
    [
        made_up(2, 300),
        made_up(5, 300),
        made_up(40, 800),
        made_up(3, 300, lambda label, number: chr(0x4E00 + 10 * label + number), joint=""),
    ],
    ids=["binary", "five", "more classes than are kept", "Chinese"],
)
def test_flipped_labels_lead_and_get_their_own_class_back(texts, labels):
    noisy, rows = flipped(labels)
    report = judge(from_memory(texts, noisy))
    assert set(report.suspects[: len(rows)]) == set(rows)
    assert [report.suggested(row) for row in rows] == [labels[row] for row in rows]
    assert abs(report.likely_wrong - len(rows)) <= 2
    assert (np.diff(report.scores[report.ranked]) <= 0).all()
    assert 0 <= report.scores.min() <= report.scores.max() <= 1
    assert all(report.alternative(row) != noisy[row] for row in report.ranked)


def test_clean_data_with_a_rare_class_is_not_accused():
    texts, labels = made_up(2, 1000)
    kept = [row for row, label in enumerate(labels) if label == "class 0" or row < 30]
    assert judge(from_memory([texts[row] for row in kept], [labels[row] for row in kept])).likely_wrong == 0


def test_keeping_few_classes_a_row_changes_little(monkeypatch):
    texts, labels = made_up(30, 450)
    data = from_memory(texts, flipped(labels)[0])
    few = judge(data)
    monkeypatch.setattr(candidates, "MOST_CLASSES", 30)
    every = judge(data)
    assert few.probabilities.values.shape[1] < every.probabilities.values.shape[1]
    assert np.allclose(every.probabilities.values.sum(axis=1), 1, atol=1e-5)
    assert np.allclose(few.scores, every.scores, atol=0.05)
    assert few.top(0, 1)[0] == (every.top(0)[0][0], pytest.approx(every.top(0)[0][1], abs=0.02))


@pytest.mark.parametrize("classes", [4, 40])
def test_multilabel_rows_with_a_missing_or_stray_label_lead(classes):
    rng = random.Random(0)
    truth = [
        sorted(f"c{label:02}" for label in rng.sample(range(classes), rng.randint(1, 2))) for _ in range(1200)
    ]
    texts = [
        " ".join([*(f"{name}x{rng.randrange(3)}" for name in names * 3), str(row)])
        for row, names in enumerate(truth)
    ]
    noisy, rows = list(truth), rng.sample(range(len(truth)), 10)
    for row in rows:
        stray = rng.choice([name for label in range(classes) if (name := f"c{label:02}") not in truth[row]])
        noisy[row] = truth[row][:1] if len(truth[row]) == 2 else [*truth[row], stray]
    report = judge(from_memory([*texts, "c01x0 c01x1 c02x0 c02x2"], [*noisy, None]))
    assert set(report.suspects[: len(rows)]) == set(rows)
    assert [report.suggested(row) for row in rows] == [truth[row] for row in rows]
    assert report.suggested(len(texts)) == ["c01", "c02"]
    assert report.suggested(int(report.ranked[-1])) == truth[report.ranked[-1]]


@pytest.mark.parametrize("multilabel", [False, True])
def test_test_labels_reach_no_other_row(multilabel):
    texts, labels = zip(*topic_rows(), strict=True)
    texts, labels = [*texts, *texts[:20]], [*flipped(labels)[0], *labels[:20]]
    labels[30:40] = [None] * 10
    membership = np.where(np.arange(len(texts)) >= 200, Split.TEST, Split.TRAIN).astype(np.uint8)
    membership[30:40] = Split.UNLABELLED
    reports = []
    for test_labels in (labels[200:], ["login", "a class of its own"] * 30):
        given = [[label] if multilabel and label else label for label in labels[:200] + test_labels]
        reports.append(judge_labels(from_memory(texts, given), Splits(membership, frozenset()), threads=1))
    before, after = reports
    assert (before.scores[:200] == after.scores[:200]).all()
    assert all(before.top(row) == after.top(row) for row in range(len(texts)))
    assert all(before.suggested(row) == after.suggested(row) for row in range(200))
    assert "'a class of its own' cannot be judged" in after.notices[0]


def test_copies_of_a_wrong_label_do_not_vouch_for_each_other():
    rows = topic_rows() + [("parcel courier tracking qzx vvk jjw", "login")] * 8
    report = judge(from_memory(*zip(*rows, strict=True)))
    assert set(report.suspects[:8]) == set(range(240, 248))


def test_a_group_stays_in_one_fold_and_classes_are_spread():
    data = from_memory(*made_up(3, 300))
    taught = np.ones(300, bool)
    fold_of = folds.assign_folds(data, taught, 10, 0)
    assert all(np.ptp(np.bincount(fold_of[data.targets == label])) <= 1 for label in range(3))
    grouped = folds.assign_folds(replace(data, groups=np.arange(300, dtype=np.uint64) // 5), taught, 10, 0)
    assert not np.ptp(grouped.reshape(-1, 5), axis=1).any()
    assert len(set(grouped)) == 10


def test_unlabelled_rows_come_least_certain_first():
    open_texts = [TOPICS["billing"], "invoice refund parcel courier", TOPICS["login"]]
    texts, labels = zip(*topic_rows(), *((text, None) for text in open_texts), strict=True)
    report = judge(from_memory(texts, labels))
    assert sorted(report.uncertain) == [240, 241, 242]
    assert report.uncertain[0] == 241
    assert (report.suggested(240), report.suggested(242)) == ("billing", "login")
    assert not report.scores[240:].any()


@pytest.mark.parametrize("labels", [[None] * 3, ["a", "a", None]], ids=["no labels", "one class"])
def test_nothing_to_learn_from_is_said(labels):
    report = judge(from_memory(["one", "two", "three"], labels))
    assert "cannot be judged" in report.notices[0]
    assert (len(report.suspects), report.top(2), report.suggested(2)) == (0, [], None)
    assert 2 in report.uncertain


def test_one_row_a_class_is_enough_to_suggest_but_not_to_accuse():
    report = judge(from_memory(["red apple", "blue sea", "red cherry", "!"], ["fruit", "water", None, None]))
    assert (len(report.ranked), report.suggested(2)) == (0, "fruit")
    assert "2 rows labelled 'fruit' or 'water' cannot be judged" in report.notices[0]


def test_reviewed_rows_are_not_accused_again():
    texts, labels = made_up(3, 300)
    noisy, rows = flipped(labels)
    report = judge(from_memory(texts, noisy), reviewed=np.isin(np.arange(300), rows[:4]))
    assert set(report.suspects[:8]) == set(rows[4:])
    assert not set(report.ranked) & set(rows[:4])


def test_scores_follow_the_seed_and_not_the_threads():
    texts, labels = made_up(3, 300)
    data = from_memory(texts, flipped(labels)[0])
    scores = judge(data).scores
    assert (judge(data, threads=3).scores == scores).all()
    assert (judge(data, seed=1).scores != scores).any()


def test_larger_data_gives_up_folds_first_and_the_second_epoch_last():
    plans = {100: (10, 3), 15: (5, 3), 10: (5, 2), 2: (3, 2), 1: (3, 1), 0: (3, 1)}
    assert {passes: folds.plan(passes) for passes in plans} == plans


def test_sharing_one_reading_changes_neither_half():
    texts, labels = made_up(3, 300)
    data = from_memory([*texts, texts[0] + "s"], [*flipped(labels)[0], labels[0]])
    reading, splits = Reading(data.texts, users=2), make_splits(data)
    assert (judge(data, reading=reading).scores == judge(data).scores).all()
    shared, alone = (find_copies(data, splits, reading=each).near_duplicates.rows for each in (reading, None))
    assert 300 in shared and shared.tolist() == alone.tolist()


def test_data_too_large_for_every_fold_and_epoch_is_still_judged(monkeypatch):
    monkeypatch.setattr(folds, "AFFORDABLE_READS", 1)
    monkeypatch.setattr(folds, "STEP_CELLS", 50)
    texts, labels = made_up(3, 300)
    noisy, rows = flipped(labels)
    assert set(judge(from_memory(texts, noisy)).suspects[: len(rows)]) == set(rows)


def test_progress_rises_and_cancelling_stops_it():
    data, told = from_memory(*made_up(3, 300)), []
    judge(data, progress=lambda _, done: told.append(done))
    assert told == sorted(told) and told[0] == 0 and 0.9 < told[-1] <= 1
    whole, told = len(told), []
    with pytest.raises(CancelledError):
        judge(data, threads=2, progress=lambda _, done: told.append(done), cancelled=lambda: len(told) > 3)
    assert len(told) < whole
