import csv
import json
from pathlib import Path

import pytest

import textclf
from textclf.data import Source, load
from textclf.edits import Editor
from textclf.sessions import SessionStore
from topics import topic_rows, write_rows

QUICK = ("--model", "cnn", "--epochs", 2, "--set", "threads=1")
HOSTILE = "[/url]\x1b]0;title\x07\x9b2J"


def test_train_prints_only_the_agreed_json_and_logs_plain_lines(command, topics_csv):
    outcome = command("train", topics_csv, *QUICK, "--name", "first", "--json")
    result = outcome.json
    assert result["state"] == "finished"
    assert min(result["seconds"]["prepare"], result["seconds"]["fit"], result["rows_per_second"]) > 0
    for split in ("validation", "test"):
        assert {"rows", "accuracy", "macro_f1", "roc_auc", "average_precision", "per_class"} <= set(
            result[split]
        )
    assert "Epoch 2" in outcome.err
    assert not {"\r", "\x1b"} & set(outcome.err)
    assert command("evaluate", "latest", "--json").json == result
    assert [(each["name"], each["state"]) for each in command("sessions", "--json").json] == [
        ("first", "finished")
    ]
    assert "first" in command("sessions").out
    assert "Epoch 2" in command("replay", "first").out
    assert command("replay", "first", "--json").lines[-1]["state"] == "finished"


def test_evaluate_shows_the_baseline_and_scores_other_data(command, trained, tmp_path):
    assert "Always billing" in command("evaluate", trained).out
    other = write_rows(tmp_path / "other.csv", topic_rows(33, seed=5))
    assert command("evaluate", trained, other, "--json").json["test"]["rows"] == 33


def test_inspect(command, topics_csv):
    summary = command("inspect", topics_csv, "--classes", "billing, login", "--limit", 40, "--json").json
    assert (summary["task"], summary["rows"], summary["labels"]) == (
        "binary",
        40,
        {"billing": 20, "login": 20},
    )
    rows = command("inspect", topics_csv, "--text", 1, "--rows").lines
    assert [(row["text"], row["label"]) for row in rows] == topic_rows()


def test_predict_answers_each_input_in_order(command, trained):
    from_arguments = command("predict", trained, "refund invoice", "", "parcel courier", "--json").lines
    assert [from_arguments[0]["label"], from_arguments[2]["label"]] == ["billing", "delivery"]
    assert sum(from_arguments[1]["probabilities"].values()) == pytest.approx(1)
    piped = command(
        "predict", trained, "--json", stdin=b"\xef\xbb\xbfrefund invoice\r\n\r\nparcel courier"
    ).lines
    assert [answer["label"] for answer in piped] == [answer["label"] for answer in from_arguments]
    assert command("predict", trained, "refund invoice").out.startswith("billing\t")


def test_predict_keeps_every_row_and_column_of_a_file(command, trained, topics_csv, tmp_path):
    rows = [("007", "refund invoice", "x"), ("8", "", "=1+1"), ("9", "parcel\ncourier", "")]
    source = write_rows(tmp_path / "in.csv", rows, ("id", "text", "prediction"))
    assert command("predict", trained, "--file", source, "--output", tmp_path / "out.csv").status == 0
    with (tmp_path / "out.csv").open(newline="") as file:
        written = list(csv.DictReader(file))
    assert [(row["id"], row["prediction"]) for row in written] == [("007", "x"), ("8", "'=1+1"), ("9", "")]
    assert [written[0]["prediction_2"], written[2]["prediction_2"]] == ["billing", "delivery"]
    assert len(command("predict", trained, "--file", source, "--json").lines) == 3
    before = source.read_bytes()
    assert command("predict", trained, "--file", source, "--output", source).status == 1
    assert source.read_bytes() == before
    assert "overwrite" in command("predict", trained, "hello", "--output", topics_csv).err


def test_users_text_stays_text(command, tmp_path):
    rows = [(f"{text} {HOSTILE}", label + HOSTILE) for text, label in topic_rows(60)]
    data = write_rows(tmp_path / "[b]\x1b[2J.csv", rows)
    outcomes = [
        command("inspect", data),
        command("inspect", data, "--rows"),
        command("train", data, *QUICK),
        command("predict", "latest", HOSTILE),
        command("replay", "latest"),
        command("inspect", data, "--label", HOSTILE),
    ]
    for outcome in outcomes:
        assert "[/url]" in outcome.out + outcome.err
    for outcome in (*outcomes, command("sessions")):
        assert not {"\x1b", "\x07", "\x9b"} & set(outcome.out + outcome.err)
    assert json.loads(outcomes[1].out.splitlines()[0])["text"] == rows[0][0]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["train", "missing.csv"], 1, "missing.csv"),
        (["missing.csv"], 1, "missing.csv"),
        (["train", "DATA", "--label", "nope"], 1, "nope"),
        (["train", "DATA", "--classes", "billing"], 1, "Only one class"),
        (["train", "DATA", "--set", "nope=1"], 1, "Unknown setting"),
        (["train", "DATA", "--set", "epochs"], 2, "KEY=VALUE"),
        (["train", "DATA", "--model", "bert"], 1, "Unknown model"),
        (["train", "DATA", "--model", "cnn", "--device", "cuda:99"], 1, "No such device"),
        (["train", "DATA", "--limit", "0"], 1, "limit=0"),
        (["trian", "DATA"], 2, "Did you mean train"),
        (["train", "DATA", "--set", "dropout=0.5"], 1, "has it: bilstm, lstm, cnn"),
        (["train", "DATA", "--dropout", "0.3"], 2, "Did you mean --set dropout=0.3?"),
        (["tune", "DATA", "--batch-size=8"], 2, "Did you mean --set batch_size=8?"),
        (["train", "DATA", "--output", "m"], 2, "Did you mean --name"),
        (["train", "run.toml"], 2, "--config run.toml"),
        (["export", "tickets", "report.html"], 2, "Did you mean --output report.html?"),
        (["predict", "latets", "hello"], 1, "Did you mean latest?"),
        (["predict", "latest", "hello"], 1, "No finished session"),
        (["replay", "nope"], 1, "No such session"),
        (["DATA"], 1, "No terminal"),
    ],
)
def test_a_mistake_gets_one_line(command, topics_csv, arguments, status, words):
    outcome = command(*(topics_csv if argument == "DATA" else argument for argument in arguments))
    assert (outcome.status, outcome.out) == (status, "")
    [line] = outcome.err.splitlines()
    assert words in line


def test_a_diverging_run_fails_with_its_cause(command, topics_csv):
    outcome = command("train", topics_csv, *QUICK, "--set", "learning_rate=1e30", "--json")
    assert (outcome.status, json.loads(outcome.out)["state"]) == (1, "failed")
    assert "NaN" in outcome.err.splitlines()[-1]


def test_every_command_has_help_with_an_example(command):
    from textclf_tui.cli.group import commands

    for name in commands.commands:
        text = command(name, "--help").out
        assert "Example: textclf-tui" in text and command("help", name).out == text
        assert text.partition("Options:\n")[2].lstrip().startswith("-")
    summaries = command("help").out.partition("Commands:")[2]
    assert "audit" in summaries and "..." not in summaries
    assert "--limit" not in command("help", "predict").out


def test_predict_notices_a_file_or_a_session_that_was_mistyped(command, trained, topics_csv):
    assert f"give --file {topics_csv}" in command("predict", trained, topics_csv).err
    near = command("predict", Path(trained).name[1:], "hi", "--sessions", Path(trained).parent)
    assert f"Did you mean {Path(trained).name}?" in near.err


def test_only_a_model_that_keeps_its_best_epoch_names_one(command, topics_csv, trained):
    linear = command("train", topics_csv, "--set", "threads=1")
    assert "best" not in linear.err.partition("Epoch")[2] and "Last epoch" in linear.out
    epochs = [line for line in command("replay", trained).out.splitlines() if line.startswith("Epoch")]
    assert epochs[0].endswith("best") and max(map(len, epochs)) <= 80


def test_edits_are_named_by_tune_which_uses_them_and_by_evaluate_which_does_not(command, trained, topics_csv):
    before = command("evaluate", trained, topics_csv, "--json").json
    Editor(load(Source(data=(str(topics_csv),))), SessionStore()).label([0], "login")
    after = command("evaluate", trained, topics_csv, "--json").json
    assert after["test"] == before["test"] and after["notices"][:-1] == before["notices"]
    assert "original labels, not with the edits" in after["notices"][-1]
    report = command("evaluate", trained, topics_csv).out
    assert (
        f"on {Path(topics_csv).name}:" in report and "Validation" not in report and "Best epoch" not in report
    )
    tuned = command("tune", topics_csv, "--model", "ngram", "--trials", 1, "--set", "threads=1")
    assert tuned.err.count("1 row relabelled") == 1


def test_a_detached_run_can_be_stopped_resumed_and_attached_to(command, topics_csv):
    request = ("train", topics_csv, *QUICK, "--name", "job", "--resume", "--json")
    assert command(*request, "--detach").json["state"] in ("queued", "running")
    assert "in use" in command(*request).err
    assert command("stop", "job", "--json").json["state"] == "stopped"
    assert command("resume", "job", "--detach").status == 0
    finished = command("attach", "job", "--json").json
    assert (finished["state"], finished["test"]["rows"]) == ("finished", 24)
    assert command(*request).json == finished
    assert "Nothing to resume" in command("resume", "job").err


def test_a_multilabel_run_calls_its_test_accuracy_exact_match(command, tmp_path):
    texts, labels = zip(*topic_rows(), strict=True)
    result = textclf.train(
        texts, [[label, "any"][: 1 + (label == "login")] for label in labels], sessions=tmp_path
    )
    assert "Test exact match" in command("replay", result.session).out
