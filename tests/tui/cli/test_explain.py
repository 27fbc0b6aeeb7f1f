import csv
import json
import shutil

import pyarrow.parquet as pq

from textclf.sessions import Session
from textclf.sessions.checkpoint import read_checkpoint
from textclf.sessions.thresholds import SavedThresholds, write_thresholds
from topics import write_rows

TEXT = "My PARCEL, the courier\x1b[31m and a refund"


def test_json_gives_each_word_and_the_nearest_rows(command, trained):
    first, blank = command(
        "predict", trained, "--explain", "--similar", 2, "--json", stdin=f"{TEXT}\n\n".encode()
    ).lines
    assert first["explained_label"] == first["label"] == "delivery"
    assert all(TEXT[word["start"] : word["end"]] == word["word"] for word in first["explanation"])
    assert set(first["explanation"][0]) == {"word", "start", "end", "weight", "attention"}
    assert [row["split"] for row in first["similar"]] == ["train", "train"]
    assert blank["explanation"] == blank["similar"] == []


def test_a_pipe_gets_figures_and_no_escapes(command, trained):
    out = command("predict", trained, TEXT, "--explain-label", "billing", "--similar", 1).out
    assert out.startswith("delivery\t") and "\x1b" not in out
    assert "refund[+" in out and "PARCEL[-" in out and "  toward billing: refund +" in out
    assert "  attention: " in out and "  similar 0." in out
    refused = command("predict", trained, TEXT, "--explain-label", "nonsense")
    assert refused.status == 1 and "No such label" in refused.err


def test_output_files_get_columns_beside_those_of_the_input(command, trained, tmp_path):
    data = write_rows(tmp_path / "new.csv", [("invoice fee", "mine")] * 130, ("text", "explanation"))
    for name in ("out.csv", "out.parquet"):
        asked = "--file", data, "--text", "text", "--explain", "--similar", 1, "--output", tmp_path / name
        assert command("predict", trained, *asked).status == 0
    rows, table = list(csv.DictReader((tmp_path / "out.csv").open())), pq.read_table(tmp_path / "out.parquet")
    assert (len(rows), rows[-1]["explanation"]) == (130, "mine")
    assert json.loads(rows[-1]["explanation_2"]) == table["explanation_2"][-1].as_py()
    assert table["similar"][0].as_py()[0]["label"] == "billing"


def test_an_abstention_names_and_explains_the_likeliest_label(command, trained, tmp_path):
    session = Session(shutil.copytree(trained, tmp_path / "strict"))
    thresholds = {"billing": 2, "delivery": 0.999999, "login": 0.5}
    write_thresholds(
        session, SavedThresholds(checkpoint=read_checkpoint(session).digest(), thresholds=thresholds)
    )
    outcome = command("predict", session.path, "the parcel", "--explain")
    assert outcome.out.startswith("(abstains)\t")
    assert command("predict", session.path, "the parcel", columns=80).out.startswith(
        "(abstains) delivery < 99.9999%\t"
    )
    assert "toward delivery (threshold 99.9999%): parcel" in outcome.out
    assert "billing never" in outcome.err and "login 50.0%" in outcome.err and "abstained on 1" in outcome.err
