import random

import numpy as np
import pytest

from engine.data.samples import CLASSES, HEADER, ROWS, many_rows, read, says
from textclf.data import Split, from_memory, make_splits
from textclf.errors import DataError, SettingsError

TRAIN, VALIDATION, TEST = Split.TRAIN, Split.VALIDATION, Split.TEST


def memory(rows):
    return from_memory(*zip(*rows, strict=True))


def sides(dataset, **options):
    membership = make_splits(dataset, **options).membership.tolist()
    return dict(zip(dataset.texts.to_pylist(), membership, strict=True))


def tagged(count, seed=0):
    rng = random.Random(seed)
    rates = {"common": 0.4, "some": 0.1, "rare": 0.01}
    return [[text, [tag for tag in rates if rng.random() < rates[tag]]] for text, _ in many_rows(count, seed)]


def test_every_class_is_divided_in_the_asked_shares():
    dataset = memory(sorted(many_rows(3000, weights=[80, 18, 2]), key=lambda row: row[1]))
    splits = make_splits(dataset, validation=0.2, test=0.1)
    for split, share in ((VALIDATION, 0.2), (TEST, 0.1)):
        for name, count in dataset.label_counts(splits.rows(split)).items():
            assert abs(count - share * dataset.label_counts()[name]) <= 1
    assert (splits.given, splits.notices) == (frozenset(), ())


def test_rare_labels_of_a_multilabel_set_reach_every_split():
    dataset = memory(tagged(3000))
    splits = make_splits(dataset)
    for split in (VALIDATION, TEST):
        for name, count in dataset.label_counts(splits.rows(split)).items():
            assert count == pytest.approx(0.1 * dataset.label_counts()[name], rel=0.1, abs=1)


@pytest.mark.parametrize("seed", range(60))
def test_small_sets_with_copies(seed):
    rng = random.Random(seed)
    rows = tagged(rng.randint(8, 40), seed) if seed % 3 == 0 else many_rows(rng.randint(8, 40), seed, "abcde")
    rows += [[text, rng.choice(rows)[1]] for text, _ in rng.choices(rows, k=rng.randint(0, 10))]
    dataset = memory(rows)
    splits = make_splits(dataset, seed=seed)
    assert all(dataset.label_counts(splits.rows(TRAIN)).values())
    assert len(splits.rows(VALIDATION)) and len(splits.rows(TEST))
    assert len(set(zip(dataset.hashes, splits.membership, strict=True))) == len(set(dataset.hashes))
    assert sides(memory(rng.sample(rows, len(rows))), seed=seed) == sides(dataset, seed=seed)


@pytest.mark.parametrize("make", [many_rows, tagged])
def test_a_grown_file_leaves_nearly_every_row_on_its_side(make):
    before, after = sides(memory(make(3000))), sides(memory(make(3000, 1) + make(3000)))
    moves = [{side, after[text]} for text, side in before.items() if side != after[text]]
    assert len(moves) < 0.03 * len(before)
    assert {VALIDATION, TEST} not in moves


def test_the_seed_changes_the_split():
    dataset = memory(many_rows(200))
    assert sides(dataset, seed=1) == sides(dataset, seed=1) != sides(dataset, seed=2)


@pytest.mark.parametrize("limit", [None, 100])
def test_a_given_test_split_has_no_say_in_the_others(save, limit):
    training = save([HEADER, *many_rows(200)])
    results = []
    for rows in (ROWS, many_rows(500, 0, ["BILLING", "aardvark", "login|billing", "-1"])):
        dataset = read(training, test=[save([HEADER, *rows], "other.csv")], limit=limit)
        splits = make_splits(dataset)
        assert splits.given == {TEST}
        results.append([dataset.hashes[splits.rows(split)].tolist() for split in (TRAIN, VALIDATION)])
    assert results[0] == results[1]


def test_what_is_wrong_with_given_splits_is_reported(save):
    rows = many_rows(300)
    test = [*rows[:4], *many_rows(100, 1, ["login"]), ["Something else entirely", "other"]]
    training = save([HEADER, *rows, ["The only one of its kind", "lonely"]])
    splits = make_splits(read(training, test=[save([HEADER, *test], "other.csv")]))
    assert says(splits, "Overlap", "test row")
    assert says(splits, "Only one training row", "'lonely'")
    assert says(splits, "Never seen", "'other'")
    assert says(splits, "differ sharply", "'login'")


def test_an_unlabelled_test_split_is_replaced_by_one_of_ours(save):
    dataset = read(
        save([HEADER, *many_rows(100)]), test=[save([["text"], ["Who knows what this is"]], "new.csv")]
    )
    splits = make_splits(dataset)
    assert (np.bincount(splits.membership).tolist(), splits.given) == ([80, 10, 10, 1], frozenset())


def with_column(name, values, rows):
    return [[*HEADER, name], *([*row, value] for row, value in zip(rows, values, strict=True))]


def test_a_split_column(save):
    path = save(with_column("split", ["train"] * 6 + ["dev"] * 3 + ["Test"] * 3, ROWS))
    assert make_splits(read(path)).membership.tolist() == [TRAIN] * 6 + [VALIDATION] * 3 + [TEST] * 3
    assert not read(path, split_column="none").origin.any()
    assert len(read(path, split="test")) == 3
    with pytest.raises(DataError, match=r"line 13 .* 'spare'"):
        read(save(with_column("part", ["train"] * 11 + ["spare"], ROWS)), split_column="part")


@pytest.mark.parametrize("group_count", [6, 60])
def test_groups_stay_together_and_so_do_groups_that_share_a_text(save, group_count):
    rows = many_rows(600)
    rows[1][0] = rows[0][0]
    groups = [f"user {at % group_count}" for at in range(600)]
    membership = make_splits(read(save(with_column("who", groups, rows)), group_column="who")).membership
    assert len(set(zip(groups, membership.tolist(), strict=True))) == group_count
    assert membership[0] == membership[1]
    assert set(membership.tolist()) == {TRAIN, VALIDATION, TEST}


@pytest.mark.parametrize("written", ["{}", "2024-03-{:02}", "{}/03/2024", "3/{}/2024 9:30", "{} Mar 2024"])
def test_the_latest_rows_are_held_out(save, written):
    days = random.Random(0).sample(range(1, 31), 30)
    dataset = read(save(with_column("when", map(written.format, days), many_rows(30))), time_column="when")
    expected = [TRAIN if day <= 24 else VALIDATION if day <= 27 else TEST for day in days]
    assert make_splits(dataset).membership.tolist() == expected


@pytest.mark.parametrize(
    ("times", "cause"),
    [(["01/02/2024", "02/01/2024"], "day or the month"), (["2024-01-02", "soon"], "line 3")],
)
def test_times_that_cannot_be_ordered_are_refused(save, times, cause):
    with pytest.raises(DataError, match=cause):
        read(save(with_column("when", times * 6, ROWS)), time_column="when")


def test_shares():
    dataset = memory(ROWS)
    assert not len(make_splits(dataset, test=0).rows(TEST))
    assert says(make_splits(from_memory(["a", "b", "c"], CLASSES)), "too few")
    with pytest.raises(SettingsError):
        make_splits(dataset, validation=0.5, test=0.5)
