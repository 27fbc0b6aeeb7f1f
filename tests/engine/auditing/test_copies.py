import random
import string

import numpy as np
import pytest

from textclf.auditing import find_copies
from textclf.auditing.similarity import NEAR
from textclf.cancelling import CancelledError
from textclf.data import Split, Splits, from_memory
from textclf.linear import words

TRAIN, VALIDATION, TEST, UNLABELLED = Split
SENTENCE = "the courier left my parcel at the wrong depot on Tuesday morning"


def copies(texts, labels=None, splits=None, **options):
    membership = np.array(splits or [TRAIN] * len(texts), np.uint8)
    return find_copies(
        from_memory(texts, labels or ["a"] * len(texts)), Splits(membership, frozenset()), **options
    )


def rows_of(groups):
    return [group.rows.tolist() for group in groups]


def noise(rng, letters):
    return "".join(rng.choices(string.ascii_lowercase, k=letters))


def jaccard(*texts):
    one, other = ({t[at : at + 5] for at in range(len(t) - 4)} for t in (t.replace(" ", "") for t in texts))
    return len(one & other) / len(one | other)


def test_duplicates_come_largest_first_and_a_missing_label_is_no_conflict():
    report = copies(["x", "y", "x", "y", "y", "z"], ["a", "a", "b", "a", None, "b"])
    assert rows_of(report.duplicates) == [[1, 3, 4], [0, 2]]
    assert rows_of(report.conflicts) == [[0, 2]]
    assert not report.near_duplicates and not report.overlaps
    assert rows_of(report.duplicates[-1:]) == [report.duplicates[-1].rows.tolist()] == [[0, 2]]


@pytest.mark.parametrize(
    "text, near, other",
    [
        (SENTENCE, SENTENCE.replace("Tuesday", "Teusday"), "the courier left my invoice with a neighbour"),
        ("Thanks a lot", "THANKS, a lot!!", "Thanks a million"),
        ("ok", "OK.", "no"),
        (
            "送餐速度很快，味道也非常不错，下次还会再来",
            "送餐速度很快味道也非常不错，下次还要再来！",
            "送餐太慢了，味道也不好",
        ),
        (
            "Курьер оставил посылку не в том отделении почты",
            "курьер оставил посылку не в том отделение почты",
            "Курьер опоздал",
        ),
        ("배송이 정말 빠르고 음식도 맛있어요", "배송이 정말 빠르고 음식도 맛있어용", "배송이 너무 늦어요"),
    ],
)
def test_near_duplicates_in_any_script(text, near, other):
    assert rows_of(copies([text, other, near, "...", "!!!", text]).near_duplicates) == [[0, 2, 5]]


def test_near_duplicates_agree_with_comparing_pairs(monkeypatch):
    monkeypatch.setattr(words, "BLOCK_BYTES", (2**10, 2**12))  # So that a pair's texts are read apart.
    rng = random.Random(0)
    originals = [[noise(rng, 5) for _ in range(rng.randint(4, 40))] for _ in range(400)]
    changed = [
        [noise(rng, 5) if rng.random() < 0.08 else word for word in text] + ["s"] for text in originals
    ]
    texts = [" ".join(text) for text in originals + changed]
    truth = {(row, row + 400): jaccard(texts[row], texts[row + 400]) for row in range(400)}
    near = {pair for pair, similarity in truth.items() if similarity >= NEAR}
    found = {tuple(group.rows.tolist()): group.similarity for group in copies(texts).near_duplicates}
    assert 100 < len(near) < 350
    assert found.keys() <= near and len(found) >= 0.99 * len(near)
    assert found == pytest.approx({pair: truth[pair] for pair in found}, abs=0.01)


def test_copies_are_found_among_thousands_that_share_a_template():
    rng = random.Random(0)
    texts = [f"{SENTENCE} {noise(rng, 22)} {noise(rng, 22)}" for _ in range(4000)]
    report = copies([*texts, *(f"{text} ok" for text in texts[:100])])
    assert sorted(rows_of(report.near_duplicates)) == [[row, 4000 + row] for row in range(100)]
    [group] = copies([f"{SENTENCE} {number}" for number in range(4000)]).near_duplicates
    assert len(group.rows) == 4000


def test_a_chain_of_small_changes_is_not_one_group():
    rng = random.Random(0)
    pool = [noise(rng, 5) for _ in range(80)]
    texts = [" ".join(pool[start : start + 30]) for start in range(50)]
    groups = copies(texts).near_duplicates
    assert len(groups) > 3
    assert all(jaccard(texts[group.rows[0]], texts[row]) >= NEAR for group in groups for row in group.rows)


def test_overlap_pairs_each_held_out_row_with_an_earlier_split():
    rows = [
        (SENTENCE + " again", TEST),
        ("???", TRAIN),
        ("???", VALIDATION),
        (SENTENCE, TRAIN),
        (SENTENCE, TEST),
        ("only in the test split", TEST),
        ("only in the test split", TEST),
        ("only in the test split", UNLABELLED),
        ("held out twice", VALIDATION),
        ("Held out twice!", TEST),
    ]
    texts, splits = zip(*rows, strict=True)
    overlaps = copies(texts, splits=splits).overlaps
    assert rows_of(overlaps) == [[3, 0, 4], [8, 9], [1, 2]]
    assert NEAR < overlaps[0].similarity < overlaps[1].similarity == 1


def test_cancelling():
    with pytest.raises(CancelledError):
        copies([SENTENCE], cancelled=lambda: True)
