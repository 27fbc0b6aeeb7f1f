import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import textclf
from textclf.data import Source, load
from textclf.edits import Editor
from textclf.repeating import Config
from textclf.sessions import Session, SessionStore
from topics import topic_rows, write_rows

COMMAND = str(Path(sys.executable).with_name("textclf-tui"))


def answers(result):
    return textclf.load(result["session"]).predict_proba(["late card", "my locked box"]).tolist()


@pytest.mark.parametrize(
    "choices",
    [
        "--seed 3 --set cost=0.3 --set extra_stop_words=my,the",
        "--model cnn --epochs 2 --set kernel_sizes=2,3",
        "--recipe newsgroups-lstm --epochs 1 --set stop_words=false",
    ],
)
def test_a_run_is_repeated_by_its_file_and_by_its_command(command, tmp_path, choices):
    rows = [(label.replace("login", "it's, a"), text) for text, label in topic_rows()]
    data = write_rows(tmp_path / "my $data.csv", rows, ("kind", "the body"))
    editor = Editor(load(Source(data=(str(data),))), SessionStore())
    editor.label([0], "delivery")
    reading = ["--text", "the body", "--header", "--classes", 'billing,delivery,"it\'s, a"']
    first = command("train", data, *reading, *choices.split(), "--set", "threads=1", "--json").json
    editor.label(range(100), "billing")  # Edits made since play no part.

    session = Session(Path(first["session"]))
    (file := tmp_path / "run.toml").write_text(Config.of(session, decided=True).toml())
    by_file = command("train", "--config", file, "--json").json
    by_command = command(*shlex.split(Config.of(session).command())[1:], "--json").json
    assert answers(first) == answers(by_file) == answers(by_command)
    assert first["test"] == by_file["test"] == by_command["test"]


def test_a_typed_config_and_what_goes_before_it(command, tmp_path, topics_csv):
    shutil.copy(topics_csv, tmp_path / "rows.csv")
    text = 'model = "cnn"\nhidden-size = 8\nepochs = 1\nseed = 5\n[data]\nfiles = "rows.csv"\nlimit = 90'
    (file := tmp_path / "run.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")

    def manifest(*arguments):
        return Session(
            Path(command("train", "--config", file, *arguments, "--json").json["session"])
        ).manifest

    used = manifest("--seed", 6)
    assert used.settings == {"model": "cnn", "hidden_size": 8, "epochs": 1, "seed": 6}
    assert (used.source.data, used.source.options.limit) == ((str(tmp_path / "rows.csv"),), 90)
    other = manifest(topics_csv, "--model", "ngram", "--limit", 120)
    assert other.settings == {"model": "ngram", "seed": 5}
    assert (other.source.data, other.source.options.limit) == ((str(topics_csv),), 120)
    assert textclf.train(config=file, model="ngram").test.rows == 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model = cnn", "line 1"),
        ("epoch = 3", "Did you mean epochs"),
        ("[data]\nlabl = 'x'", "Did you mean label"),
        ("[train]\nepochs = 3", "Unknown setting"),
        ("label = 'x'", "under [data]"),
        ("epochs = 'many'", "epochs=many"),
        ("model = ['a']", "model"),
    ],
)
def test_a_bad_config_names_the_cause(command, tmp_path, topics_csv, text, message):
    (file := tmp_path / "run.toml").write_text(text)
    outcome = command("train", topics_csv, "--config", file)
    assert outcome.status == 1
    assert message in outcome.err
    assert "Unexpected" not in outcome.err


def test_edits_are_shown_and_written_out(command, tmp_path, topics_csv):
    assert command("edits", topics_csv, "--json").json["file"] is None
    assert "No edits" in command("edits", topics_csv, "--output", tmp_path / "fixed.jsonl").err
    Editor(load(Source(data=(str(topics_csv),))), SessionStore()).drop([0])
    assert "1 row dropped" in command("edits", topics_csv, "--output", tmp_path / "fixed.jsonl").out
    assert command("inspect", tmp_path / "fixed.jsonl", "--json").json["rows"] == 239
    assert "1 row dropped" in command("train", topics_csv).err
    assert "dropped" not in command("train", topics_csv, "--edits", "none").err


@pytest.mark.parametrize("writer", ["edits", "audit", "predict", "export"])
def test_no_output_replaces_the_edits_and_only_answers_replace_a_file_unasked(
    command, tmp_path, topics_csv, trained, writer
):
    Editor(load(Source(data=(str(topics_csv),))), store := SessionStore()).drop([0])
    [edits], other = store.root.glob("*.edits.jsonl"), tmp_path / "other.csv"
    saved, link = edits.read_bytes(), tmp_path / "link.jsonl"
    link.symlink_to(edits)
    other.write_text("kept")
    start = {"predict": [trained, "--file", topics_csv], "export": [trained, "--format", "csv"]}.get(
        writer, [topics_csv]
    )
    force = [] if writer == "predict" else ["--force"]
    for output in (edits, link):
        assert "for label edits" in command(writer, *start, "--output", output, *force).err
    assert edits.read_bytes() == saved
    if force:
        assert "--force" in command(writer, *start, "--output", other).err and other.read_text() == "kept"
    assert command(writer, *start, "--output", other, *force).status == 0 and other.read_text() != "kept"


def test_python_shows_progress_only_when_asked(topics_csv, capfd):
    textclf.train(topics_csv)
    assert capfd.readouterr() == ("", "")
    textclf.train(topics_csv, progress=True)
    out, err = capfd.readouterr()
    assert not out
    assert "Finished 100%" in err


def test_bash_completes_commands_sessions_and_settings(topics_csv):
    for name in ("tickets", "tick $(date)"):
        textclf.train(topics_csv, name=name)
    script = f"""
        eval "$({COMMAND} completion bash)"
        try() {{ COMP_WORDS=(textclf-tui "$@"); COMP_CWORD=$#; COMPREPLY=()
            _textclf_tui_completion {COMMAND}; echo "${{COMPREPLY[*]}}"; }}
        try pre; try replay ti; try train x.csv --model h; try train --set learn
    """
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["predict", "tickets", "hybrid", "learning_rate="]
