import csv
import os
import shutil
import stat
from pathlib import Path

import pytest

import textclf
from textclf.errors import OutputExistsError, SessionError, SettingsError
from textclf.exporting import export_session
from textclf.exporting.job import ExportError
from textclf.repeating import Config
from textclf.sessions import Session, Timeline


@pytest.fixture
def session(recorded):
    return recorded("ngram")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_ending_gives_the_format_and_the_session_gives_the_name(session, out, monkeypatch):
    monkeypatch.chdir(out)
    assert export_session(session, output="new/Curves.CSV").format == "csv"
    assert export_session(session, "toml").output == str(out / "ngram.toml")
    assert export_session(session, "csv", "new").output == str(out / "new/ngram-curves.csv")
    with pytest.raises(SettingsError, match="No format"):
        export_session(session, output="something")
    with pytest.raises(SettingsError, match="Unknown format: pdf"):
        export_session(session, "pdf")


def test_a_file_is_replaced_only_when_forced(session, out):
    (file := out / "mine.csv").write_text("mine")
    with pytest.raises(OutputExistsError):
        export_session(session, output=file)
    assert file.read_text() == "mine"
    export_session(session, output=file, force=True)
    assert file.read_text().startswith("kind,") and list(out.iterdir()) == [file]


def test_a_folder_is_replaced_only_if_an_export_wrote_all_of_it(session, out):
    (folder := out / "bundle").mkdir()
    export_session(session, "bundle", folder)
    with pytest.raises(OutputExistsError):
        export_session(session, "bundle", folder)
    export_session(session, "bundle", folder, force=True)
    (folder / "model" / "notes.txt").write_text("mine")
    before = contents(out)
    for taken in (folder, out):
        with pytest.raises(ExportError, match="which no export wrote"):
            export_session(session, "bundle", taken, force=True)
    assert contents(out) == before


def test_an_earlier_export_outlasts_a_failed_one(session, out):
    export_session(session, "bundle", out / "bundle")
    before = contents(out)
    session.checkpoint_file.unlink()
    with pytest.raises(SessionError, match="No model"):
        export_session(session, "bundle", out / "bundle", force=True)
    assert contents(out) == before


def test_what_appears_during_an_export_is_kept(session, out):
    late = out / "bundle"
    with pytest.raises(ExportError, match="is not a folder"):
        export_session(session, "bundle", late, progress=lambda phase: late.write_text("mine"))
    assert contents(out) == {late: b"mine"}


def test_force_never_reaches_a_session_its_data_or_the_current_folder(topics_csv, tmp_path, out, monkeypatch):
    data = Path(shutil.copy(topics_csv, tmp_path))
    session = Session(Path(textclf.train(data, epochs=1, sessions=tmp_path / "sessions")))
    (link := tmp_path / "link.csv").symlink_to(data)
    os.mkfifo(pipe := tmp_path / "pipe")
    monkeypatch.chdir(out)
    before = contents(tmp_path)
    for format, output in [
        *(
            ("csv", each)
            for each in (data, link, pipe, session.events_file, session.model_folder / "new.csv")
        ),
        *(("bundle", each) for each in (data, session.path, session.path.parent, session.model_folder, ".")),
    ]:
        with pytest.raises(ExportError):
            export_session(session, format, output, force=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("mode", [0o700, 0o750])
@pytest.mark.parametrize("format", ["bundle", "html", "toml"])
def test_an_export_is_no_more_readable_than_its_session(session, out, format, mode):
    session.path.chmod(mode)
    export_session(session, format, out / "export")
    assert {stat.S_IMODE(path.stat().st_mode) & ~mode for path in out.rglob("*")} == {0}


def test_the_curves_have_every_epoch_and_report(recorded, out):
    session = recorded("bilstm")
    with Path(export_session(session, output=out / "curves.csv")).open() as file:
        rows = list(csv.DictReader(file))
    run = Timeline(session).view()
    epochs, steps = ([row for row in rows if row["kind"] == kind] for kind in ("epoch", "step"))
    assert [float(row["validation_macro_f1"]) for row in epochs] == [
        e.validation.macro_f1 for e in run.epochs
    ]
    assert [int(row["epoch"]) for row in epochs if row["best"] == "1"] == [run.best.epoch]
    assert [(int(row["step"]), float(row["train_loss"])) for row in steps] == [
        (p.step, p.loss) for p in run.progress
    ]
    assert int(steps[-1]["epoch"]) == len(epochs)


def test_a_run_with_no_steps_has_no_curves(session, out):
    session.events_file.write_text("")
    with pytest.raises(SessionError, match="No curves"):
        export_session(session, output=out / "curves.csv")


def test_the_settings_include_those_that_were_decided(recorded, out):
    session = recorded("bilstm")
    exported = export_session(session, output=out / "run.toml")
    assert (
        Config.read(exported).settings["batch_size"]
        == Timeline(session).view().started.settings["batch_size"]
    )
    assert "given in memory" in exported.notices[0]
