"""A run that was stopped, cut off or moved ends as the unbroken run does."""

import os
import random
import resource
import shutil
import stat
from pathlib import Path

import pytest

import textclf
from textclf.data import Source
from textclf.errors import DataError, SessionError, SettingsError, TextclfError
from textclf.sessions import SessionStore, Timeline, read_result
from textclf.sessions.events import Progress
from textclf.settings import choose_settings
from textclf.training import hand_over, loop, start_run
from textclf.training.background import BackgroundRun
from textclf.training.claiming import claim_named
from textclf.training.recorder import Recorder
from topics import topic_rows, write_rows

NETWORK = {
    "model": "bilstm",
    "threads": 1,
    "epochs": 3,
    "embedding_size": 8,
    "hidden_size": 8,
    "head_size": 4,
}
NETWORK |= {"batch_size": 32, "learning_rate": 0.02}
STEPS_PER_EPOCH = 6


@pytest.fixture(autouse=True)
def report_every_step(monkeypatch):
    monkeypatch.setattr(loop, "REPORT_SECONDS", (0, 0))


def outcome(session):
    """All that must not depend on a break."""
    session = SessionStore().open(session)
    run = Timeline(session).view()
    assert (run.state, session.status().state) == ("finished", "finished")
    assert sum(report.rows for report in run.progress) == len(run.epochs) * run.data.rows["train"]
    return [epoch.validation for epoch in run.epochs], run.test, textclf.load(session).predict(["late fee"])


def start(data, **choices):
    return start_run(Source(data=(str(data),)), choose_settings(choices), SessionStore())


def stopped_at(step, data, monkeypatch, **choices):
    record = Recorder.record

    def record_and_stop(recorder, event):
        record(recorder, event)
        if isinstance(event, Progress) and event.step == step:
            recorder._session.request_stop()

    with monkeypatch.context() as patch:
        patch.setattr(Recorder, "record", record_and_stop)
        result = textclf.train(data, **choices)
    assert (result.state, result.test.rows) == ("stopped", 24)
    return result


@pytest.mark.parametrize(
    ("step", "choices"),
    [
        (2, NETWORK),
        (STEPS_PER_EPOCH, NETWORK | {"embedding_rate": 0}),
        (STEPS_PER_EPOCH + 3, NETWORK | {"optimizer": "sgd", "embedding_rate": 0, "model": "cnn"}),
        (1, {"model": "ngram", "epochs": 3}),
    ],
)
def test_a_stopped_run_resumes_to_the_same_model(step, choices, topics_csv, monkeypatch):
    stopped = stopped_at(step, topics_csv, monkeypatch, **choices)
    assert outcome(textclf.resume(stopped)) == outcome(textclf.train(topics_csv, **choices))


def test_a_fine_tuned_run_resumes_to_the_same_model(tiny_encoder, topics_csv, monkeypatch):
    choices = {"model": "transformer", "encoder": tiny_encoder, "threads": 1, "epochs": 2, "batch_size": 32}
    stopped = stopped_at(8, topics_csv, monkeypatch, **choices)
    assert outcome(textclf.resume(stopped)) == outcome(textclf.train(topics_csv, **choices))


@pytest.mark.parametrize("choices", [NETWORK | {"checkpoint_seconds": 0}, {"model": "ngram"}])
def test_the_folder_at_any_moment_lists_replays_and_resumes(choices, topics_csv, tmp_path, monkeypatch):
    """A copy taken before a write, with half a log line added, is what a kill at that moment leaves."""
    rng, moments = random.Random(0), []

    def copying(write):
        def copy_then_write(*arguments):
            if (session := SessionStore().root / "whole").exists() and rng.random() < 0.6:
                moments.append(shutil.copytree(session, tmp_path / f"moment-{len(moments)}"))
            return write(*arguments)

        return copy_then_write

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copying(Path.replace))
        patch.setattr(Recorder, "record", copying(Recorder.record))
        whole = textclf.train(topics_csv, name="whole", **choices)
    assert len(moments) >= 8
    for moment in moments:
        with (moment / "events.jsonl").open("a") as log:
            log.write('{"time": 1, "kind": "prog')
    assert {listing.status.state for listing in SessionStore(tmp_path).listings()} == {"interrupted"}
    for moment in moments:
        # The log's last line is written an instant before the digest that listings read.
        assert Timeline(SessionStore().open(moment)).view().state in ("interrupted", "finished")
        assert outcome(textclf.resume(moment)) == outcome(whole)
        assert not list(moment.rglob("*.partial"))


def test_more_epochs_extend_a_finished_run_on_a_new_schedule(topics_csv):
    first = textclf.train(topics_csv, **NETWORK)
    before = Timeline(SessionStore().open(first)).view()
    with pytest.raises(SessionError, match="--epochs above 3"):
        textclf.resume(first)
    with pytest.raises(SettingsError, match="already reached epoch 3"):
        textclf.resume(first, epochs=2)
    assert read_result(SessionStore().open(first)) == first
    textclf.resume(first, epochs=5)
    after = Timeline(SessionStore().open(first)).view()
    assert (after.state, after.epochs[:3], len(after.epochs)) == ("finished", before.epochs, 5)
    assert max(report.learning_rate for report in after.progress[len(before.progress) :]) == pytest.approx(
        0.02
    )


def test_stopping_an_extension_leaves_the_finished_model(topics_csv, monkeypatch):
    finished = textclf.train(topics_csv, model="ngram")
    model = Path(finished, "model", "best.safetensors").read_bytes()
    record = Recorder.record

    def stop_while_catching_up(recorder, event):
        record(recorder, event)
        if getattr(event, "share", None):
            recorder._session.request_stop()

    monkeypatch.setattr(Recorder, "record", stop_while_catching_up)
    stopped = textclf.resume(finished, epochs=9)
    assert (stopped.state, stopped.validation, stopped.test) == (
        "stopped",
        finished.validation,
        finished.test,
    )
    assert Path(finished, "model", "best.safetensors").read_bytes() == model


def test_a_run_never_starts_afresh_over_its_model(topics_csv):
    finished = textclf.train(topics_csv, **NETWORK)
    Path(finished, "last.safetensors").unlink()
    with pytest.raises(SessionError, match=r"last\.safetensors is missing"):
        textclf.resume(finished, epochs=9)
    assert textclf.evaluate(finished) == finished


def test_a_finished_name_is_not_passed_off_for_other_data(topics_csv):
    textclf.train(topics_csv, name="job", model="ngram")
    with pytest.raises(DataError, match="The data has changed"):
        claim_named(Source(data=("sample",)), choose_settings({"model": "ngram"}), SessionStore(), "job")


def test_changed_data_is_refused_by_name(tmp_path, monkeypatch):
    data = write_rows(tmp_path / "tickets.csv", topic_rows())
    stopped = stopped_at(2, data, monkeypatch, **NETWORK)
    write_rows(data, topic_rows()[1:])
    with pytest.raises(DataError, match=r"tickets\.csv"):
        textclf.resume(stopped)
    assert textclf.evaluate(stopped) == stopped


def test_one_request_starts_or_resumes_by_name(topics_csv, tmp_path, monkeypatch):
    stopped_at(2, topics_csv, monkeypatch, name="job", **NETWORK)
    moved = Source(data=(str(shutil.copy(topics_csv, tmp_path / "moved.csv")),))
    with pytest.raises(SettingsError, match="hidden_size=8, not 9"):
        claim_named(moved, choose_settings(NETWORK | {"hidden_size": 9}), SessionStore(), "job")
    for name in ("job", "fresh"):
        assert BackgroundRun(claim_named(moved, choose_settings(NETWORK), SessionStore(), name)).wait(60)
    assert outcome("job") == outcome("fresh")


def test_runs_queue_and_a_detached_process_takes_them_over(topics_csv, wait_for):
    choices = NETWORK | {"epochs": 8, "patience": 0}
    first = start(topics_csv, **choices)
    first.session.request_pause()
    dropped, second = start(topics_csv, **choices), start(topics_csv, **choices)
    wait_for(first.session, lambda run: run.state == "paused")
    dropped.session.request_stop()
    assert dropped.wait(60)
    assert [run.session.status().state for run in (first, dropped, second)] == ["paused", "stopped", "queued"]
    assert [session.name for session in hand_over()] == [first.session.name, second.session.name]
    assert first.session.is_running() and second.session.is_running()
    wait_for(second.session, lambda run: run.state == "finished" and not second.session.is_running())
    assert outcome(first.session) == outcome(second.session) == outcome(textclf.train(topics_csv, **choices))


def test_a_full_disk_names_its_cause_and_loses_nothing(topics_csv, monkeypatch):
    choices = NETWORK | {"hidden_size": 100}
    stopped = stopped_at(STEPS_PER_EPOCH + 1, topics_csv, monkeypatch, **choices)
    saved = {path: path.read_bytes() for path in Path(stopped).rglob("*.safetensors")}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        with pytest.raises(TextclfError, match=r"File too large: .*last\.safetensors"):
            textclf.resume(stopped)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path: path.read_bytes() for path in saved} == saved
    assert outcome(textclf.resume(stopped)) == outcome(textclf.train(topics_csv, **choices))


def test_a_folder_that_cannot_be_written_is_named(topics_csv, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SessionError, match=r"Cannot save sessions.*Not a directory"):
        textclf.train(topics_csv, sessions=tmp_path / "file" / "runs", **NETWORK)


def test_one_setting_lets_the_group_read_whatever_the_umask(topics_csv):
    before = os.umask(0o077)
    try:
        folder = Path(textclf.train(topics_csv, share_with_group=True, **NETWORK))
    finally:
        os.umask(before)
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in (folder, *folder.rglob("*"))}
    assert modes == {(True, 0o750), (False, 0o640)}
