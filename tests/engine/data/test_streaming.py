import csv
import io
import json
import os
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from engine.data.samples import HEADER, ROWS, TEXTS, json_lines, many_rows, read, source, streamed
from textclf.data import RowWriter, stream_rows
from textclf.errors import DataError, SettingsError


def copy(path, output):
    with RowWriter(output, source(path)) as writer:
        for batch in stream_rows(source(path)):
            writer.write(batch.table)
    return output


def csv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    "lines",
    [
        ["help", "", '"Out for delivery', *TEXTS, ""],
        [f"Hello, {text}" for text in TEXTS],
        ["Hello, where is my parcel", "Thanks, that worked"],
        ["Where is it; I need it", "message me", "No, not yet"],
        ["Order 1,250 has not come"],
        ["[urgent] where is it", "{name} is in my mail"],
    ],
)
def test_a_text_a_line(save, lines):
    assert streamed(save("\n".join(lines) + "\n", "new.txt")) == lines


@pytest.mark.parametrize("header", [[["text"]], [["Complaint"]], [["wording"]], []])
def test_a_csv_of_one_column(save, header):
    texts = [*TEXTS[:3], "", "Two\nlines, quoted", *TEXTS[3:]]
    assert streamed(save([*header, *([text] for text in texts)])) == texts


def test_one_column_with_unquoted_commas(save):
    assert streamed(save("text\n" + "\n".join(TEXTS))) == TEXTS
    greetings = [f"Hello, {text}" for text in TEXTS]
    assert streamed(save("text\n" + "\n".join(greetings))) == greetings


def test_labels_need_not_be_clear_and_the_training_columns_are_preferred(save):
    rows = [["english", "french", "a", "b"], *([t, t[::-1], at % 2, at % 3] for at, t in enumerate(TEXTS))]
    reading = read(save(rows), text=("english",), label=("a",)).reading
    assert streamed(save(rows), like=reading) == TEXTS


def test_batches_are_bounded_and_keep_every_cell(save, tmp_path):
    rows = [
        ["id", "text"],
        *([f"{at:06}", text if at % 7 else ""] for at, (text, _) in enumerate(many_rows(20_000))),
    ]
    assert max(len(batch.texts) for batch in stream_rows(source(save(rows)))) < 5000
    assert csv_rows(copy(save(rows), tmp_path / "out.csv")) == rows


def test_json_keeps_its_types_and_late_keys(save, tmp_path):
    values = [{"id": at, "text": TEXTS[0], "meta": {"a": [1]}, "mixed": at or "x"} for at in range(9000)]
    values.append({"id": 2**70, "late": 0.5})
    path = save(json_lines(values), "in.jsonl")
    written = map(json.loads, copy(path, tmp_path / "out.jsonl").read_text().splitlines())
    assert [{key: value for key, value in row.items() if value is not None} for row in written] == values
    assert pq.read_table(copy(path, tmp_path / "out.parquet")).num_rows == 9001
    assert csv_rows(copy(path, tmp_path / "out.csv"))[1] == ["0", TEXTS[0], '{"a": [1]}', "x", ""]


def test_several_inputs_share_their_columns(save):
    paths = (
        save([["id", "text"], ["a", TEXTS[0]]]),
        save(json_lines([{"text": TEXTS[1], "id": 2, "x": 1}]), "b.jsonl"),
    )
    rows = pa.concat_tables(batch.table for batch in stream_rows(source(*paths))).to_pylist()
    assert rows == [{"id": "a", "text": TEXTS[0], "x": None}, {"id": "2", "text": TEXTS[1], "x": 1}]


def test_a_header_alone_is_written_out(save, tmp_path):
    assert csv_rows(copy(save([HEADER]), tmp_path / "out.csv")) == [HEADER]


@pytest.mark.parametrize(
    "name", ["a.tsv", "a.csv.gz", "a.jsonl.xz", "a.csv.bz2", "a.jsonl.zst", "a.parquet", "a.parquet.gz"]
)
def test_what_is_written_reads_back(save, tmp_path, name):
    assert streamed(copy(save([HEADER, *ROWS]), tmp_path / name)) == TEXTS


def test_formulas_stay_text(tmp_path):
    risky, plain = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\tx"], ["-1", "+1.5", "-1e-05", "a=b"]
    with RowWriter(tmp_path / "out.csv") as writer:
        writer.write(pa.table({"=name": risky + plain}))
    assert [cell for (cell,) in csv_rows(tmp_path / "out.csv")] == [
        f"'{c}" for c in ["=name", *risky]
    ] + plain


def test_no_input_is_overwritten_by_any_name(save, tmp_path):
    path = save([HEADER, *ROWS], "set/train.csv")
    (tmp_path / "soft.csv").symlink_to(path)
    os.link(path, tmp_path / "hard.csv")
    for given in (source(path), source(path.parent), source("sample", test=[path])):
        for output in (path, tmp_path / "soft.csv", tmp_path / "hard.csv", tmp_path / "set/../set/train.csv"):
            with pytest.raises(DataError, match="overwrite"):
                RowWriter(output, given)


def test_a_failure_leaves_the_old_output_and_nothing_else(save, tmp_path):
    output = save("old", "out.csv")
    with pytest.raises(KeyboardInterrupt), RowWriter(output) as writer:
        writer.write(pa.table({"a": ["b"]}))
        raise KeyboardInterrupt
    assert (output.read_text(), list(tmp_path.iterdir())) == ("old", [output])


def test_unwritable_outputs_are_explained(tmp_path):
    with pytest.raises(SettingsError, match=r"\.parquet"):
        RowWriter(tmp_path / "out.docx")
    with pytest.raises(DataError, match="Cannot write"), RowWriter(tmp_path / "missing/out.csv"):
        pass


@pytest.mark.parametrize("seed", range(20))
def test_any_cells_are_written_as_the_csv_module_writes_them(tmp_path, seed):
    rng = random.Random(seed)
    pieces = ["a", "é", " ", '"', ",", "\t", "\r", "\n"]
    width, (ending, delimiter) = rng.randint(1, 3), rng.choice([("csv", ","), ("tsv", "\t")])

    def cell():
        return rng.choice([None, "", "x" + "".join(rng.choices(pieces, k=4))])

    rows, names = [[cell() for _ in range(width)] for _ in range(30)], [f'"{n},' for n in range(width)]
    table = pa.table([pa.array(column, pa.string()) for column in zip(*rows, strict=True)], names=names)
    with RowWriter(path := tmp_path / f"rows.{ending}") as writer:
        for part in (table[:0], table[:7], table[7:]):
            writer.write(part)
    csv.writer(expected := io.StringIO(), delimiter=delimiter).writerows([names, *rows])
    assert path.read_bytes().decode() == expected.getvalue()
