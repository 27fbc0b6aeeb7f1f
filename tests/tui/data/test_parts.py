import random

import pytest
from rich.cells import cell_len

from textclf.browsing import Browser, Pattern, Query
from textclf.data import from_memory
from textclf_tui.screens.data.cells import excerpt
from textclf_tui.screens.data.places import Folder, list_folder, offers
from textclf_tui.widgets.prose import line_ranges


@pytest.mark.parametrize("width", [2, 7, 40])
def test_wrapping_loses_only_the_breaks_and_never_overflows(width):
    text = "".join(random.Random(width).choices(["word", " ", "\n", "包", "😀", "e\u0301", "x" * 50], k=500))
    lines = [text[start:end] for start, end in line_ranges(text, width)]
    assert max(map(cell_len, lines)) <= width
    assert "".join("".join(lines).split()) == "".join(text.split())


def test_wrapping_breaks_between_words_and_keeps_blank_lines():
    text = "one two three\n\nfour"
    assert [text[start:end] for start, end in line_ranges(text, 9)] == ["one two", "three", "", "four"]


def test_an_excerpt_moves_to_a_match_that_is_out_of_sight():
    browser = Browser(from_memory(["包" * 500 + "needle" + "x" * 500, "other"], ["a", "b"]))
    line = excerpt(browser, 0, 40, Pattern(Query("NEEDLE")))
    assert line.plain.startswith("…") and "needle" in line.truncate(40).plain
    assert [line.plain[span.start : span.end] for span in line.spans] == ["needle"]


def test_offers_follow_what_is_typed(tmp_path):
    for name in ("news.csv", "old news.csv", ".hidden"):
        (tmp_path / name).touch()
    (tmp_path / "zoo").mkdir()
    folder = f"{tmp_path}/"
    listing = list_folder(folder)
    assert [entry.name for entry in offers(folder, listing)] == [
        "./",
        "../",
        "zoo/",
        "news.csv",
        "old news.csv",
    ]
    assert [entry.name for entry in offers(folder + "NEWS", listing)] == ["news.csv", "old news.csv"]
    assert [entry.name for entry in offers(folder + ".h", listing)] == [".hidden"]
    assert isinstance(offers(folder + "zoo", listing)[0], Folder)


def test_a_name_that_is_no_path_is_offered_as_typed(tmp_path):
    assert list_folder(f"{tmp_path}/someone/") is None
    assert [entry.value for entry in offers("someone/reviews", None)] == ["someone/reviews"]
