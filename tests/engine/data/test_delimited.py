import csv
import random

import pytest

from engine.data.samples import HEADER, ROWS, TEXTS, delimited, many_rows, pairs, read, says, source, streamed
from textclf.cancelling import CancelledError
from textclf.data import limits, load, preview
from textclf.errors import DataError, SettingsError

TABLE = [HEADER, *ROWS]
CSV = delimited(TABLE, lineterminator="\n")
FLIPPED = [row[::-1] for row in ROWS]


def joined(rows, delimiter):
    return "".join(delimiter.join(row) + "\n" for row in rows)


SAME_TABLE = {
    "windows line ends": delimited(TABLE),
    "mac line ends": CSV.replace("\n", "\r"),
    "doubled carriage returns": CSV.replace("\n", "\r\r\n"),
    "no last line end": CSV.rstrip(),
    "blank lines at the end": CSV + "\n\n \n",
    "semicolons": joined(TABLE, ";"),
    "tabs in a csv": joined(TABLE, "\t"),
    "pipes": joined(TABLE, "|"),
    "double colons": joined(TABLE, "::"),
    "all quoted": delimited(TABLE, quoting=csv.QUOTE_ALL),
    "single quotes": delimited(TABLE, quotechar="'", quoting=csv.QUOTE_ALL),
    "spaces after delimiters": "".join(f'"{text}", "{label}"\n' for text, label in TABLE),
    "declared separator": "sep=;\n" + joined(TABLE, ";"),
    "title": "Support export\n\n" + CSV,
    "title with a comma": "Export of Monday, all queues, by Kim\n" + CSV,
    "export details": "Exported,2024-03-01\nBy,Kim\n,\n" + CSV,
    "comments": "# made by a script, do not edit\n# 12 rows\n" + CSV,
    "group names": "Input,Output\n" + CSV,
    "title over unusual names": "Support export,\n,\n" + delimited([["v1", "v2"], *ROWS]),
    "trailing delimiters": CSV.replace("\n", ",\n"),
    "trailing delimiter on rows only": delimited([HEADER, *([*row, ""] for row in ROWS)]),
    "trailing delimiter on header only": delimited([[*HEADER, ""], *ROWS]),
    "row names as R writes them": delimited([HEADER, *([at, *row] for at, row in enumerate(ROWS, 1))]),
    "numbered header": delimited([[0, 1], *ROWS]),
    "question as a header": delimited([["What went wrong with your order?", "Category"], *ROWS]),
    "no header": delimited(ROWS),
    "no header, label first": delimited(FLIPPED),
    "no header, semicolons": joined(FLIPPED, ";"),
    "no header, ids": delimited([f"T-{900 + at}", *row] for at, row in enumerate(ROWS)),
    "no header, title": "Support export\n\n" + delimited(ROWS),
    "joined with a second mark": "\ufeff" + delimited(TABLE[:7]) + "\ufeff" + delimited([HEADER, *ROWS[6:]]),
    "padded cells": delimited([f" {cell} " for cell in row] for row in TABLE),
    "whole rows in quotes": delimited([line] for line in CSV.splitlines()),
    "a class named as its column": delimited([["message", "login"], *ROWS]),
    "utf-16": CSV.encode("utf-16"),
    "utf-16 with no mark": CSV.encode("utf-16-le"),
    "utf-32": CSV.encode("utf-32"),
    "cp1252": CSV.encode("cp1252"),
}


@pytest.mark.parametrize("kind", SAME_TABLE)
def test_a_table_reads_alike_however_it_was_saved(save, kind):
    path = save(SAME_TABLE[kind])
    assert pairs(read(path)) == ROWS
    assert streamed(path) == TEXTS


@pytest.mark.parametrize(
    "first", [["Thanks", "billing"], ["A word of praise for the driver", "praise"], ["help", "login"]]
)
def test_an_unusual_first_row_is_not_a_header(save, first):
    assert pairs(read(save([first, *ROWS]))) == [first, *ROWS]


def test_a_first_row_with_no_label_is_kept(save):
    assert pairs(read(save([["Not labelled yet", ""], *ROWS])))[0] == ["Not labelled yet", None]


@pytest.mark.parametrize("delimiter", ["\t", ",", ";"])
@pytest.mark.parametrize("flip", [1, -1])
@pytest.mark.parametrize(
    "closing", ['It was meant to be a 27" screen', 'It was meant to be 27"', "No quote here"]
)
def test_stray_quotes_swallow_no_rows(save, delimiter, flip, closing):
    rows = [row for row in ROWS if "," not in row[0]]
    rows[1], rows[5] = ['"Out for delivery since Monday', "delivery"], [closing, "delivery"]
    assert pairs(read(save(joined([row[::flip] for row in [HEADER, *rows]], delimiter)))) == rows


@pytest.mark.parametrize("delimiter", ["\t", ","])
def test_stray_quotes_far_into_a_file_swallow_no_rows(save, delimiter):
    rows = [*many_rows(4000), ['"Out for delivery', "delivery"], *ROWS[:3], ['It is a 27"', "login"]]
    assert pairs(read(save(joined([HEADER, *rows], delimiter)))) == rows


def test_quotes_escaped_by_backslashes(save):
    rows = [['She said "wait, please" twice', "login"], *ROWS]
    content = delimited([HEADER, *rows], doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL)
    assert pairs(read(save(content))) == rows


def test_inner_quotes_that_were_not_escaped(save):
    dataset = read(save(CSV + '"He said "no" to me, twice",login\n'))
    assert pairs(dataset)[-1] == ['He said "no" to me, twice', "login"]
    assert says(dataset, "stray quote", "line 14")


def test_a_row_with_too_many_cells_stops_the_read_or_is_counted(save):
    path = save(CSV.replace("The parcel never", '"Hello\nthere",login\nThe parcel, never'))
    with pytest.raises(DataError, match="line 5 has 3 cells"):
        read(path)
    assert [(s.reason, s.lines) for s in read(path, bad_rows="skip").skipped] == [("too many cells", (5,))]
    assert len(streamed(path, bad_rows="skip")) == 13


@pytest.mark.parametrize("header", [[HEADER], []])
def test_unquoted_commas_in_most_rows_are_refused(save, header):
    rows = [[text if at < 2 else f"Hello, {text}", label] for at, (text, label) in enumerate(ROWS)]
    with pytest.raises(DataError, match="line"):
        read(save(joined([*header, *rows], ",")))


def test_a_download_cut_inside_a_quoted_cell_is_refused(save):
    with pytest.raises(DataError, match="line 14 has a quote that is not closed"):
        read(save(CSV + '"Please refund the fee, it w'))


def test_short_rows_are_padded_with_a_notice(save):
    dataset = read(save(CSV + "Not labelled yet\n"))
    assert pairs(dataset)[-1] == ["Not labelled yet", None]
    assert says(dataset, "too few cells", "line 14")


def test_skipped_rows_have_their_lines_and_kept_rows_their_numbers(save):
    dataset = read(save('text,label\n"a long\ntext here",x\n\n,y\nanother text here,y\nTotal,7\n'))
    assert {s.reason: s.lines for s in dataset.skipped} == {
        "empty": (4,),
        "no text": (5,),
        "it is a row of totals": (7,),
    }
    assert dataset.row_numbers.tolist() == [1, 4]


def test_a_second_header_in_another_order_is_refused(save):
    with pytest.raises(DataError, match="line 14 repeats the header"):
        read(save([*TABLE, HEADER[::-1], *FLIPPED]))


def test_text_in_unnamed_columns_is_reported(save):
    dataset = read(save([["v1", "v2", ""], *([*row, "more" * (at == 3)] for at, row in enumerate(FLIPPED))]))
    assert pairs(dataset) == ROWS
    assert says(dataset, "unnamed columns", "line 5")


def test_control_characters_are_text(save):
    rows = [["\x1b[31mA café in red\x1b[0m [/url]", "[/url]"], ["a NUL\0 and a\rreturn", "login"], *ROWS]
    assert pairs(read(save([HEADER, *rows]))) == rows


def test_an_accent_after_megabytes_of_ascii(save):
    content = delimited([HEADER, *[ROWS[0], ROWS[1]] * 15_000, *ROWS]).encode("cp1252")
    assert pairs(read(save(content)))[-12:] == ROWS


def test_chinese_in_its_own_encoding(save):
    rows = [["送餐很快，味道也很好，下次还会再点", "好评"], ["等了两个小时，饭菜都凉了，很失望", "差评"]] * 6
    assert pairs(read(save(delimited([["评论", "标签"], *rows]).encode("gb18030")))) == rows


def test_a_cell_larger_than_a_block(save):
    rows = [["word, line\n" * 300_000 + "end", "login"], *ROWS]
    assert pairs(read(save([HEADER, *rows]))) == rows


def test_a_cell_over_the_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(limits, "CELL_BYTES", 1000)
    with pytest.raises(DataError, match=r"too large: line 14"):
        read(save([*TABLE, ["word " * 300, "login"]]))


def test_every_guess_can_be_overridden(save):
    path = save(("junk\n" + joined([["x", '"y"'], *FLIPPED], "@")).encode("cp1252"))
    options = {"delimiter": "@", "skip_rows": 1, "header": False, "quoting": "none", "encoding": "cp1252"}
    assert pairs(read(path, text=("2",), label=("1",), **options)) == [['"y"', "x"], *ROWS]
    assert pairs(read(save(joined(FLIPPED, " "), "data.txt"), delimiter="space")) == ROWS
    assert len(read(save(CSV), format="lines")) == 13


def test_a_number_and_a_space_before_each_text(save):
    rows = [[text, str(at % 2)] for at, text in enumerate(TEXTS)]
    assert pairs(read(save(joined([row[::-1] for row in rows], " "), "data.txt"))) == rows


def test_labels_that_never_repeat(save):
    rows = [[text, "abcdefghijkl"[at]] for at, text in enumerate(TEXTS)]
    assert pairs(read(save(joined(rows, ";")))) == rows


def test_wrong_encodings_are_explained(save):
    with pytest.raises(SettingsError, match="Unknown encoding"):
        read(save(CSV), encoding="klingon")
    with pytest.raises(DataError, match="--encoding"):
        read(save(CSV.encode("cp1252")), encoding="utf-8")


def test_a_preview_reads_only_the_start(save):
    rows = many_rows(60_000)
    start = preview(source(save(delimited([HEADER, *rows]) + "too,many,cells\n")), rows=50)
    assert (pairs(start), start.partial) == (rows[:50], True)


def test_reading_can_be_cancelled(save):
    with pytest.raises(CancelledError):
        load(source(save(CSV)), cancelled=lambda: True)


@pytest.mark.parametrize("seed", range(40))
def test_whatever_a_csv_writer_writes_reads_back(save, seed):
    rng = random.Random(seed)
    pieces = [*TEXTS, '"', '""', ",", ";", "\t", "|", "\n", "\r\n", "\\", "'", " ", "é", "表", "NA", "#", "{"]
    rows = [
        [f"{''.join(rng.choices(pieces, k=rng.randint(1, 8)))}.".strip(), rng.choice("abc")]
        for _ in range(rng.randint(5, 60))
    ]
    flip = rng.choice([1, -1])
    dialect = {"delimiter": rng.choice(",;\t|"), "quoting": rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])}
    assert pairs(read(save(delimited([row[::flip] for row in [HEADER, *rows]], **dialect)))) == rows
