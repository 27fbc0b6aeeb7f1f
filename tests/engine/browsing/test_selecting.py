from dataclasses import replace

import numpy as np
import pytest

from textclf.browsing import Browser, Pattern, Query
from textclf.cancelling import CancelledError
from textclf.data import from_memory, make_splits
from textclf.errors import SettingsError

ROWS = [
    ("Where is my parcel?", "delivery"),
    ("refund (a+b) please", "refund"),
    ("ÉCOLE bill\nis wrong", "billing"),
    ("包裹在哪里", "delivery"),
    ("Where is my parcel?", "refund"),
    ("a parcel came", "delivery"),
]


@pytest.fixture
def browser():
    return Browser(from_memory(*zip(*ROWS, strict=True)))


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        (Query(), [0, 1, 2, 3, 4, 5]),
        (Query("WHERE"), [0, 4]),
        (Query("WHERE", match_case=True), []),
        (Query("école"), [2]),
        (Query("(a+b)"), [1]),
        (Query("bill is"), [2]),
        (Query("哪里"), [3]),
        (Query(r"^a |please$", regex=True), [1, 5]),
        (Query(label="delivery"), [0, 3, 5]),
        (Query("parcel", label="delivery"), [0, 5]),
        (Query(duplicates=True), [0, 4]),
        (Query(descending=True), [5, 4, 3, 2, 1, 0]),
        (Query(sort="text"), [5, 1, 0, 4, 2, 3]),
        (Query(sort="label"), [2, 0, 3, 5, 1, 4]),
        (Query(sort="length", descending=True), [0, 1, 2, 4, 5, 3]),
    ],
)
def test_a_query_picks_and_orders_rows(browser, query, rows):
    assert browser.select(query).rows.tolist() == rows


def test_a_remembered_search_is_not_narrowed_by_an_earlier_filter(browser):
    browser.select(Query("parcel", label="refund"))
    assert browser.select(Query("parcel")).rows.tolist() == [0, 4, 5]


def test_splits_filter_and_unlabelled_rows_sort_last():
    dataset = from_memory([f"text {n}" for n in range(100)], ["a", "b"] * 50)
    labelled = np.arange(100) >= 3
    dataset = replace(dataset, labelled=labelled, targets=np.where(labelled, dataset.targets, -1))
    browser = Browser(dataset, make_splits(dataset))
    assert browser.select(Query(split="unlabelled")).rows.tolist() == [0, 1, 2]
    assert browser.select(Query(sort="label")).rows[-3:].tolist() == [0, 1, 2]
    test = browser.select(Query(split="test")).rows
    assert {browser.split(row) for row in test} == {"test"}
    assert len(test) == browser.split_counts["test"]
    assert browser.labels(0) is None


def test_a_multilabel_row_is_found_under_each_of_its_labels():
    browser = Browser(from_memory(["w", "x", "y", "z"], [[], ["a", "b"], ["b"], ["a"]]))
    assert browser.select(Query(label="b")).rows.tolist() == [1, 2]
    assert browser.select(Query(sort="label")).rows.tolist() == [1, 3, 2, 0]
    assert browser.labels(0) == []


@pytest.mark.parametrize("pattern", ["(", "[a", r"(a)\1", "a{5000}", r"(\pL{30}){20}", "\\"])
def test_a_bad_pattern_is_refused_with_its_cause(pattern):
    with pytest.raises(SettingsError, match=r"Bad pattern: \w"):
        Pattern(Query(pattern, regex=True))


def test_a_pattern_that_backtracks_for_ever_still_finds_its_rows():
    text = "a" * 5000 + "!"
    selection = Browser(from_memory([text, "aa", "b"], ["x", "y", "x"])).select(Query("(a|aa)+$", regex=True))
    assert selection.rows.tolist() == [1]
    assert selection.pattern.spans(text) == []


def test_spans_count_characters_and_skip_empty_matches():
    assert Pattern(Query("é")).spans("包É é") == [(1, 2), (3, 4)]
    assert Pattern(Query("b*", regex=True)).spans("abba") == [(1, 3)]


def test_a_search_spans_many_blocks_and_can_be_cancelled():
    texts = [f"{'filler ' * 200}{n}" for n in range(3000)]
    browser = Browser(from_memory(texts, ["a", "b"] * 1500))
    assert browser.select(Query(r" (7|2999)$", regex=True)).rows.tolist() == [7, 2999]
    with pytest.raises(CancelledError):
        browser.select(Query("filler"), cancelled=iter([False, True]).__next__)


def test_the_start_of_a_text_never_ends_in_half_a_character(browser):
    assert browser.text(3, 2) == "包裹"
    assert browser.length(3) == 5
