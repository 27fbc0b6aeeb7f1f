import numpy as np
import pytest

from textclf.browsing import Browser, Lengths, ModelView, TellingWords
from textclf.browsing.scanning import Sample
from textclf.data import from_memory
from textclf.settings import MODELS, Settings


def every_row(dataset):
    return np.arange(len(dataset))


def test_duplicates_are_counted_and_conflicts_found():
    dataset = from_memory(["a", "b", "c", "b", "a", "b"], ["x", "y", "x", "y", "y", "y"])
    found = Browser(dataset).duplicates
    assert (found.texts, found.extra_rows, found.conflicting) == (2, 3, 1)
    assert [(r.row, r.copies, r.conflicting) for r in found.most_repeated] == [(1, 3, False), (0, 2, True)]


def test_multilabel_copies_conflict_where_any_label_differs():
    dataset = from_memory(["a", "a", "b", "b"], [["x"], ["x", "y"], ["y"], ["y"]])
    assert Browser(dataset).duplicates.conflicting == 1


def test_telling_words_belong_to_one_class_and_common_words_do_not_tell():
    texts = [f"the {word} number {n}" for n in range(20) for word in ("goal", "vote")]
    dataset = from_memory(texts, ["sport", "politics"] * 20)
    assert TellingWords.of(dataset, every_row(dataset)).by_label == {"politics": ["vote"], "sport": ["goal"]}


def test_telling_words_of_a_multilabel_set():
    dataset = from_memory(["red big", "red", "big", "plain"] * 5, [["c", "s"], ["c"], ["s"], []] * 5)
    assert TellingWords.of(dataset, every_row(dataset)).by_label == {"c": ["red"], "s": ["big"]}


def test_the_histogram_keeps_every_row_and_is_not_flattened_by_one_giant():
    lengths = Lengths.of(np.array([*range(1, 201), 100_000]), max_tokens=150)
    histogram = lengths.histogram(25)
    assert sum(histogram.counts) == 201
    assert max(histogram.counts) == histogram.width == 10
    assert histogram.first_cut == 15
    assert lengths.share_cut == 51 / 201
    assert lengths.quantile(0.5) == 101


def test_no_limit_cuts_nothing():
    lengths = Lengths.of(np.array([1, 5, 9]), max_tokens=0)
    histogram = lengths.histogram(40)
    assert lengths.share_cut == 0
    assert histogram.first_cut == len(histogram.counts)


def test_the_model_view_knows_only_training_words_and_marks_the_cut():
    dataset = from_memory(["Red apple", "green pear", "blue plum"], ["a", "b", "a"])
    view = ModelView.of(dataset, np.array([0, 1]), Settings(model="bilstm", max_tokens=2, min_count=1))
    seen = [(token.text, token.known, token.kept) for token in view.see("RED plum pear").tokens]
    assert seen == [("red", True, True), ("plum", False, True), ("pear", True, False)]


@pytest.mark.parametrize("model", MODELS)
def test_every_model_has_a_view_and_only_those_that_cut_show_a_cut(model):
    dataset = from_memory(["word " * 1000, "other"], ["a", "b"])
    view = ModelView.of(dataset, every_row(dataset), Settings(model=model))
    assert view.lengths.share_cut == (0 if "n-grams" in MODELS[model].traits else 0.5)
    assert view.see("unheard").tokens[0].known == (view.unit == "encoder")


def test_a_very_long_text_is_viewed_from_the_end_that_is_kept():
    dataset = from_memory(["one", "two"], ["a", "b"])
    seen = ModelView.of(dataset, every_row(dataset), Settings(model="bilstm", keep="last")).see(
        "one " * 50_000 + "two"
    )
    assert not seen.whole
    assert (seen.tokens[-1].text, seen.tokens[-1].kept) == ("two", True)


def test_a_sample_fits_its_budget_and_keeps_the_rare_class():
    dataset = from_memory([f"text {n:05}" for n in range(1000)], ["rare"] + ["usual"] * 999)
    sample = Sample.of(dataset, every_row(dataset), most_bytes=500)
    assert (len(sample.rows), sample.population) == (50, 1000)
    assert sample.texts.to_pylist() == [f"text {row:05}" for row in sample.rows]
    assert sample.rows[0] == 0
