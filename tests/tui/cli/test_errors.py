"""`threshold`, and what `evaluate` says of intervals, thresholds and mistakes."""

import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import textclf
from textclf.sessions import Session
from textclf.sessions.events import Tested as Scored
from textclf.sessions.files import append_record
from topics import write_rows

ROOT = Path(__file__).parents[3]


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(ROOT / "sessions" / "example", tmp_path / "example")


def test_a_target_is_saved_shown_followed_and_cleared(command, example):
    chosen = command("threshold", example, "--precision", "95%")
    assert chosen.out.index("Validation") < chosen.out.index("Test, for information")
    assert "too few validation rows" in chosen.err
    assert "Target: 95% precision for each label" in chosen.out and "  ? 0." in chosen.out
    saved = command("threshold", example, "--json").json
    assert saved["state"] == "saved" and saved["validation"]["precision"] >= 0.95
    assert saved["targets"]["billing"] == {"aim": "precision", "value": 0.95}
    assert command("predict", example, "the", "--json").json["label"] is None
    assert command("predict", example, "the").out.startswith("(abstains)")
    assert "No thresholds are saved" in command("threshold", example, "--clear").out
    assert command("predict", example, "the", "--json").json["label"] is not None


def test_a_binary_value_is_the_positive_classs(command, tmp_path):
    binary = shutil.copytree(ROOT / "tests/engine/runs/format-1/cnn", tmp_path / "cnn")
    tried = command("threshold", binary, 0.125, "--dry-run", "--json").json
    assert (tried["thresholds"], tried["test"]["coverage"]) == ({"False": 0.875, "True": 0.125}, 1)
    assert not (binary / "thresholds.json").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ("--precision", "95"),
        ("0.5", "--recall", "0.5"),
        ("0.5", "--clear"),
        ("--for", "billing"),
        ("0.5", "--for", "nothing"),
        ("--coverage", "0.5", "--for", "billing"),
    ],
)
def test_a_bad_request_is_one_line_and_saves_nothing(command, example, arguments):
    refused = command("threshold", example, *arguments)
    assert refused.status and refused.err.count("\n") == 1 and "Unexpected" not in refused.err
    assert not (example / "thresholds.json").exists()


def test_evaluate_keeps_the_trained_scores_apart_from_the_thresholds(command, example, tmp_path):
    data = write_rows(tmp_path / "new.csv", [("charged twice on my card", "billing"), ("the", "account")])
    before = [command("evaluate", example, *given, "--json").json for given in ((), (data,))]
    command("threshold", example, 1)
    for given, earlier in zip(((), (data,)), before, strict=True):
        after = command("evaluate", example, *given, "--json").json
        assert earlier["thresholds"] is None and after["test"] == earlier["test"]
        on_test = after["thresholds"]["test"]
        assert (on_test["rows"], on_test["coverage"]) == (earlier["test"]["rows"], 0)
    report = command("evaluate", example).out
    assert "as trained" in report and "Coverage: 0.0%" in report and "95% interval" in report


def test_evaluate_lists_the_worst_mistakes(command, example, tmp_path):
    result = command("evaluate", example, "--errors", 2, "--json").json
    worst, second = result["errors"]
    assert worst["true"] != worst["predicted"] and worst["confidence"] >= second["confidence"]
    pair = result["confused_pairs"][0]
    cell = command("evaluate", example, "--true", pair["true"], "--predicted", pair["predicted"], "--json")
    assert len(cell.json["errors"]) == pair["rows"]
    data = write_rows(
        tmp_path / "new.csv", [("charged twice on my card\x1b[2J", "account"), ("x", "returns")]
    )
    listed = command("evaluate", example, data, "--errors", 5).out
    assert "charged twice on my card␛[2J" in listed


def test_no_output_goes_into_a_session(command, example, tmp_path):
    (tmp_path / "link").symlink_to(example / "model")
    before = {file: file.read_bytes() for file in example.rglob("*") if file.is_file()}
    for asked in (("predict", example, "hello"), ("audit", "sample")):
        for output in (example / "test.parquet", tmp_path / "link" / "new.csv"):
            refused = command(*asked, "--output", output)
            assert refused.status == 1 and "The output is in a session" in refused.err
    assert before == {file: file.read_bytes() for file in example.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    "damage",
    [
        lambda table: table.drop_columns(table.column_names[1]),
        lambda table: table.set_column(1, table.column_names[1], pa.nulls(len(table))),
        lambda table: table.set_column(
            len(table.columns) - 1, table.column_names[-1], [[[1.0]] * len(table)]
        ),
        lambda table: table.slice(0, 0),
        None,
    ],
)
@pytest.mark.parametrize(("file", "data"), [("test.parquet", ()), ("splits.parquet", ("sample",))])
def test_damaged_rows_are_called_that(command, example, damage, file, data):
    path = example / file
    if damage:
        pq.write_table(damage(pq.ParquetFile(path).read()), path)
    else:
        path.write_bytes(b"PAR1" + bytes(200) + path.read_bytes()[204:])
    assert "Error: Damaged session" in command("evaluate", example, *data, "--errors", 1).err


def test_the_score_on_unedited_labels_stands_beside_the_test_score(command, example):
    result = textclf.evaluate(example)
    append_record(Session(example).events_file, Scored(scores=result.test, original=result.validation))
    [line] = (line for line in command("evaluate", example).out.splitlines() if "labels unedited" in line)
    assert f"{result.validation.accuracy:.1%}" in line
