import csv
import json

import pytest

from textclf.data import Source, load
from textclf.edits import Editor
from textclf.sessions import SessionStore
from topics import topic_rows, write_rows

WRONG = {7: ("refund invoice receipt fee", "login"), 90: ("parcel \x1b[2J courier depot box", "billing")}


def noisy_rows():
    rows = list(dict.fromkeys(topic_rows()))
    for number, row in WRONG.items():
        rows[number - 1] = row
    rows[2] = ("", "login")  # Skipped, and still counted.
    return rows


@pytest.fixture
def noisy(tmp_path):
    return write_rows(tmp_path / "noisy.csv", noisy_rows())


def accused(report):
    return {issue["row"] for issue in report["label_issues"][: report["likely_wrong"]]}


def test_json_ranks_a_fifth_of_the_rows_by_their_numbers_in_the_file(command, noisy):
    report = command("audit", noisy, "--json").json
    issues, rows = report["label_issues"], noisy_rows()
    assert accused(report) == set(WRONG)
    assert {issue["suggested"] for issue in issues[:2]} == {"billing", "delivery"}
    assert len(issues) >= len(rows) / 5 - 1
    assert [issue["score"] for issue in issues] == sorted((issue["score"] for issue in issues), reverse=True)
    assert all((issue["text"], issue["given"]) == rows[issue["row"] - 1] for issue in issues)
    assert all(issue["file"] == "noisy.csv" and issue["suggested"] != issue["given"] for issue in issues)


def test_rows_of_a_set_name_their_files(command, tmp_path):
    rows = noisy_rows()
    write_rows(tmp_path / "train.csv", rows[:80])
    write_rows(tmp_path / "test.csv", [*rows[80:], (rows[0][0], "login")])
    report = command("audit", tmp_path, "--json").json
    leading = {(issue["file"], issue["row"]) for issue in report["label_issues"][:3]}
    assert leading == {("train.csv", 7), ("test.csv", 10), ("test.csv", len(rows) - 79)}
    [conflict] = report["conflicts"]
    assert [(row["file"], row["given"]) for row in conflict["rows"]] == [
        ("train.csv", "billing"),
        ("test.csv", "login"),
    ]
    assert conflict in report["overlaps"] and conflict in report["duplicates"]
    assert "test.csv:10" in command("audit", tmp_path).out


@pytest.mark.parametrize("width", [50, 120])
def test_the_report_for_people_fits_and_keeps_text_as_text(command, noisy, width):
    out = command("audit", noisy, columns=width).out
    assert "about 2 are wrong" in out and "refund invoice receipt fee" in out and "Duplicates: none" in out
    assert "\x1b" not in out
    assert max(map(len, out.splitlines())) <= width
    assert "refund" not in command("audit", noisy, "--show", 0).out


def test_the_report_names_its_files_and_says_when_there_is_more(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows(tmp_path / "train.csv", noisy_rows()[:80])
    write_rows(tmp_path / "test.csv", noisy_rows()[:4])
    out = command("audit", "train.csv", "--test", "test.csv", "--show", 2).out
    assert out.startswith("train.csv, test.csv: ") and "probably one is wrong" in out
    assert "The first 2 of 3; --show lists more." in out


def test_output_has_a_line_for_each_row_of_each_finding(command, tmp_path):
    data = write_rows(tmp_path / "data.csv", [*noisy_rows(), ("=cmd()", "login"), ("=cmd()", "login")])
    report = command("audit", data, "--json", "--output", tmp_path / "found.csv").json
    with (tmp_path / "found.csv").open(newline="") as file:
        lines = list(csv.DictReader(file))
    listed = [int(line["row"]) for line in lines if line["finding"] == "label_issues"]
    assert listed == [issue["row"] for issue in report["label_issues"]]
    assert [(line["group"], line["text"]) for line in lines if line["finding"] == "duplicates"] == [
        ("1", "'=cmd()")
    ] * 2


@pytest.mark.parametrize(
    "output, error", [("noisy.csv", "overwrite an input"), ("a.edits.jsonl", "for label edits")]
)
def test_output_spares_the_data_and_the_edits(command, noisy, output, error):
    before, outcome = noisy.read_bytes(), command("audit", noisy, "--output", noisy.with_name(output))
    assert outcome.status and error in outcome.err
    assert noisy.read_bytes() == before


def test_edits_apply_and_a_confirmed_label_is_not_accused_again(command, noisy):
    data = load(Source(data=(str(noisy),)))
    editor, places = Editor(data, SessionStore(None)), data.row_numbers.tolist()
    editor.label([places.index(7)], "login")
    report = command("audit", noisy, "--json").json
    assert (accused(report), report["reviewed"]) == ({90}, 1)
    editor.drop([0])
    assert accused(command("audit", noisy, "--json").json) == {90}
    assert accused(command("audit", noisy, "--json", "--edits", "none").json) == set(WRONG)


def test_multilabel_labels_are_lists(command, tmp_path):
    data = tmp_path / "tags.jsonl"
    rows = [
        (text, [label, "polite"] if "please" in text else [label]) for text, label in noisy_rows() if text
    ]
    data.write_text("".join(json.dumps({"text": text, "labels": labels}) + "\n" for text, labels in rows))
    issues = command("audit", data, "--json", "--output", tmp_path / "found.parquet").json["label_issues"]
    assert (["login"], ["billing"]) in [(issue["given"], issue["suggested"]) for issue in issues[:2]]


def test_data_without_labels_still_has_its_copies_found(command, tmp_path):
    data = write_rows(tmp_path / "plain.csv", [("one two",), ("three four",), ("one two",)], header=("text",))
    outcome = command("audit", data)
    assert outcome.status == 0 and "cannot be judged" in outcome.err
    assert "Duplicates: 1 group with 2 rows" in outcome.out
    assert command("audit", data, "--json").json["label_issues"] == []
