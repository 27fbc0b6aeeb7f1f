import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import random
import subprocess
import sys
import threading

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from engine.data.samples import (
    CLASSES,
    HEADER,
    LABELS,
    ROWS,
    TAGS,
    TEXTS,
    delimited,
    json_lines,
    pairs,
    read,
    records,
    says,
    streamed,
    workbook,
)
from textclf.data import AmbiguousError, Split
from textclf.errors import DataError, TextclfError


def parquet(rows):
    buffer = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records(rows[1:], rows[0])), buffer)
    return buffer.getvalue()


def arrow(rows, writer=pa.ipc.new_file):
    buffer, table = io.BytesIO(), pa.Table.from_pylist(records(rows[1:], rows[0]))
    with writer(buffer, table.schema) as output:
        output.write(table)
    return buffer.getvalue()


WRITERS = {
    "data.csv": lambda rows: delimited(rows).encode(),
    "data.tsv": lambda rows: delimited(rows, delimiter="\t").encode(),
    "data.jsonl": lambda rows: json_lines(records(rows[1:], rows[0])).encode(),
    "data.json": lambda rows: json.dumps(records(rows[1:], rows[0]), indent=2).encode(),
    "data.parquet": parquet,
    "data.feather": arrow,
    "data.arrow": lambda rows: arrow(rows, pa.ipc.new_stream),
    "data.xlsx": lambda rows: workbook(Sheet1=rows),
}
COMPRESSORS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": lambda raw: pa.compress(raw, "zstd", asbytes=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_same_variations_read_alike_in_every_format(save, name):
    odd = [["null", "NA"], ["404", "007"], ["Case differs here", " Billing"], ["Not labelled yet", ""]]
    path = save(
        WRITERS[name]([["Message", "Label "], *ROWS, ["", "login"], ["Message", "Label "], *odd]), name
    )
    dataset = read(path)
    expected = [*ROWS, *odd[:2], ["Case differs here", "billing"], ["Not labelled yet", None]]
    assert pairs(dataset) == expected
    assert sorted(skipped.reason for skipped in dataset.skipped) == ["it repeats the header", "no text"]
    assert streamed(path) == [*TEXTS, "", *(text for text, _ in odd)]


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("labels", [[1, 2, 3], [1.0, 2.0, 3.0]])
def test_numbers_are_names_in_every_format(save, name, labels):
    rows = [[text, labels[at % 3]] for at, text in enumerate(TEXTS)]
    assert read(save(WRITERS[name]([HEADER, *rows]), name)).labels == ("1", "2", "3")


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_content_decides_format_and_compression(save, name, suffix):
    content = COMPRESSORS[suffix](WRITERS[name]([HEADER, *ROWS]))
    assert pairs(read(save(content, name + suffix))) == pairs(read(save(content, "download"))) == ROWS


@pytest.mark.parametrize("name", WRITERS)
def test_damaged_files_fail_only_with_our_errors(save, name):
    whole, rng = WRITERS[name]([HEADER, *ROWS]), random.Random(0)
    for packed in (whole, gzip.compress(whole)):
        for _ in range(6):
            at = rng.randrange(len(packed))
            for damaged in (packed[:at], packed[:at] + rng.randbytes(4) + packed[at + 4 :]):
                try:
                    read(save(damaged, name))
                except TextclfError as error:
                    assert error.cause and error.advice


def test_a_truncated_archive_is_refused(save):
    with pytest.raises(DataError, match=r"Cannot read .*data\.csv\.gz"):
        read(save(gzip.compress(delimited([HEADER, *ROWS]).encode())[:-20], "data.csv.gz"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"text,label\n", "no rows"),
        (b"\n\n", "No usable rows"),
        (b"<!DOCTYPE html><html>Sign in</html>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "LFS"),
        (pickle.dumps(ROWS), "pickle"),
        (random.Random(0).randbytes(5000), "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_with_no_data_name_the_cause(save, content, cause):
    with pytest.raises(DataError, match=cause):
        read(save(content))


JSON_SHAPES = {
    "one line": json.dumps(records()),
    "lines": json_lines(records()),
    "an array with a row a line": "[\n" + ",\n".join(map(json.dumps, records())) + "\n]",
    "brackets on the rows' lines": "[" + ",\n".join(map(json.dumps, records())) + "]",
    "objects end to end": "".join(json.dumps(record, indent=1) for record in records()),
    "wrapped": json.dumps({"version": 2, "fields": [{"name": "text"}], "data": records()}),
    "wrapped twice": json.dumps({"result": {"items": records()}}),
    "columns": json.dumps({"text": TEXTS, "label": LABELS}),
    "columns by row": json.dumps({"text": dict(enumerate(TEXTS)), "label": dict(enumerate(LABELS))}),
    "rows by id": json.dumps({f"T-{at}": record for at, record in enumerate(records())}),
    "rows by number": json.dumps(dict(enumerate(records()))),
    "split": json.dumps({"columns": HEADER, "data": ROWS}),
    "pairs": json.dumps(ROWS),
    "pairs on lines": json_lines(ROWS),
    "pairs with a header": json.dumps([HEADER, *ROWS]),
    "texts as keys": json.dumps(dict(ROWS)),
    "nested": json_lines({"data": {"text": text}, "meta": {"label": label}} for text, label in ROWS),
    "tokens": json_lines({"tokens": text.split(), "label": label} for text, label in ROWS),
    "examples": json.dumps({"intents": [{"tag": label, "patterns": [text]} for text, label in ROWS]}),
    "wrapped labels": json_lines({"text": text, "labels": [{"name": label}]} for text, label in ROWS),
    "trailing comma": json.dumps(records(), indent=1)[:-2] + ",\n]",
    "comment": "// exported\n" + json_lines(records()),
    "marked utf-16": json_lines(records()).encode("utf-16"),
}


@pytest.mark.parametrize("name", ["data.json", "data.jsonl"])
@pytest.mark.parametrize("shape", JSON_SHAPES)
def test_json_shapes(save, shape, name):
    assert pairs(read(save(JSON_SHAPES[shape], name))) == ROWS


def test_json_with_a_key_a_class_or_a_split(save):
    by_class = {name: [text for text, label in ROWS if label == name] for name in CLASSES}
    assert sorted(pairs(read(save(json.dumps(by_class), "a.json")))) == sorted(ROWS)
    for rows in (ROWS, records()):
        dataset = read(save(json.dumps({"train": rows[:9], "test": rows[9:]}), "b.json"))
        assert (pairs(dataset), dataset.origin.tolist()) == (ROWS, [Split.TRAIN] * 9 + [Split.TEST] * 3)


def test_json_values_of_mixed_types(save):
    values = [1, "1", 1.0, 2, None, float("nan")]
    dataset = read(save(json_lines(records(zip([404, *TEXTS[:5]], values, strict=True))), "a.jsonl"))
    assert [label for _, label in pairs(dataset)] == ["1", "1", "1", "2", None, None]
    assert dataset.texts[0].as_py() == "404"


def test_a_broken_json_line_is_named(save):
    path = save(json_lines(records()) + '\n{"text": "cut of', "data.jsonl")
    with pytest.raises(DataError, match="line 14 is not valid JSON"):
        read(path)
    assert read(path, bad_rows="skip").skipped[0].lines == (14,)


@pytest.mark.parametrize(
    "line", ["__label__{1} {0}", "{0} __label__{1}", "__label__{1}\t{0}", "__label__{1} , {0}"]
)
def test_fasttext(save, line):
    path = save("\n".join(line.format(*row) for row in ROWS), "data.train")
    assert pairs(read(path)) == ROWS
    assert streamed(path) == TEXTS


def test_fasttext_with_several_labels(save):
    lines = [
        " ".join([*(f"__label__{tag}" for tag in tags), text]) for text, tags in zip(TEXTS, TAGS, strict=True)
    ]
    assert [label for _, label in pairs(read(save("\n".join(lines), "data.txt")))] == TAGS


def test_a_workbook_with_a_title_and_a_sheet_of_notes(save):
    sheet = [[], ["", "Support export"], [], ["", *HEADER], *(["", *row] for row in ROWS), ["", "", "login"]]
    dataset = read(save(workbook(Notes=[["Made by the support team"]], Tickets=sheet), "data.xlsx"))
    assert (pairs(dataset), dataset.reading.sheet) == (ROWS, "Tickets")
    assert says(dataset, "no text", "row 17")


def test_a_workbook_with_two_tables_asks_which(save):
    path = save(workbook(March=[HEADER, *ROWS[:6]], April=[HEADER, *ROWS[6:]]), "data.xlsx")
    with pytest.raises(AmbiguousError) as asked:
        read(path)
    assert (asked.value.option, asked.value.candidates) == ("sheet", ("March", "April"))
    assert pairs(read(path, sheet="april")) == pairs(read(path, sheet="2")) == ROWS[6:]


def test_sheets_named_as_splits(save):
    dataset = read(save(workbook(Train=[HEADER, *ROWS[:9]], Test=[HEADER, *ROWS[9:]]), "data.xlsx"))
    assert dataset.origin.tolist() == [Split.TRAIN] * 9 + [Split.TEST] * 3


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[delimited([HEADER, *ROWS]).encode()], daemon=True).start()
    assert pairs(read(pipe)) == ROWS


def test_local_reading_imports_nothing_heavy():
    script = """
import sys, textclf.data.source
from textclf.data import BUILTINS
assert not {"numpy", "pyarrow"} & set(sys.modules)
from textclf.data import Source, load, make_splits
make_splits(load(Source(data=("sample",))))
assert not {"pandas", "datasets", "huggingface_hub", "torch", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
