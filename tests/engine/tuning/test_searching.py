import os
import shutil
import time

import psutil
import pytest

import textclf
from textclf.data import Source
from textclf.errors import SessionError
from textclf.sessions import Session, SessionStore, Timeline, read_result
from textclf.sessions import events as logged
from textclf.tuning import Board, choose_request, read_search_result, shelf, start_search

SAMPLE = Source(data=("sample",))


def search(store, models, trials, name="best", data=SAMPLE, **fixed):
    request = choose_request("1h", models, fixed | {"threads": 1}, trials)
    return start_search(data, request, store, name)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    run = search(SessionStore(tmp_path_factory.mktemp("searched")), ["ngram"], 10, metric="loss")
    assert run.wait(120) and not run.failure
    return run.session.path.parent


@pytest.fixture
def store(searched, tmp_path):
    return SessionStore(shutil.copytree(searched, tmp_path / "sessions"))


def test_the_winner_is_the_best_on_validation_and_an_ordinary_session(store):
    [listing] = store.listings()
    result = read_search_result(store.open("latest", finished=True))
    tuning = result.tuning
    assert (listing.session.name, listing.status.state, tuning.state) == ("best", "finished", "finished")
    assert tuning.score == min(trial.score for trial in tuning.trials if trial.state == "finished")
    assert tuning.score < tuning.default_score and len(tuning.trials) == 10
    assert any("flattered" in text for text in result.notices)
    assert len(textclf.load(result).predict(["where is my parcel?"])) == 1
    again = textclf.train("sample", sessions=store.root, **listing.session.manifest.settings)
    assert (again.validation, again.test) == (result.validation, result.test)
    assert textclf.resume(result, epochs=6).state == "finished"
    assert Board(listing.session).state == "finished"


def test_losers_keep_their_curves_and_nothing_else_and_only_the_winner_is_tested(store):
    board = Board(store.open("best"))
    for trial in board.ranked():
        timeline = Timeline(store.open(board.session_of(trial)))
        tests = sum(isinstance(event, logged.Tested) for event in timeline.events)
        assert tests == (trial is board.leader)
        assert timeline.view().best.value == trial.score and timeline.view().state in ("finished", "stopped")
        if trial is not board.leader:
            kept = {file.name for file in timeline.session.path.iterdir()}
            assert kept == {"session.json", "status.json", "events.jsonl"}
    loser = board.session_of(board.trials[1])
    for use in (textclf.load, textclf.resume):
        with pytest.raises(SessionError, match=r"001-ngram is a trial that lost.*best"):
            use(loser)


def test_trials_follow_their_winner(store):
    renamed = store.open("best").rename("kept")
    assert sorted(os.listdir(store.root)) == ["kept", "kept.trials"]  # noqa: PTH208
    assert Board(renamed).leader.number == renamed.manifest.trial
    renamed.delete()
    assert not list(store.root.iterdir())


def test_a_new_session_never_adopts_old_trials(store):
    shutil.rmtree(store.root / "best")
    with pytest.raises(SessionError, match=r"best\.trials exists"):
        textclf.train("sample", name="best", sessions=store.root)
    (store.root / "mine.trials").mkdir()
    with pytest.raises(SessionError, match=r"mine\.trials exists"):
        search(store, ["ngram"], 2, name="mine")
    assert not store.listings()


def test_a_killed_worker_costs_one_trial_and_a_stop_crowns_the_best_so_far(monkeypatch):
    monkeypatch.setattr(shelf, "MOST_KEPT", 2)
    store = SessionStore()
    run = search(store, ["ngram"], None, epochs=30)
    board = Board(run.session)

    def has_tried(count):
        board.refresh()
        return len(board.trials) >= count and board.current

    try:
        until(lambda: has_tried(3))
        queued = search(store, ["ngram"], 2, name="queued")
        queued.request_stop()
        [worker] = (each for each in psutil.Process().children() if "textclf.tuning.worker" in each.cmdline())
        worker.kill()
        until(lambda: has_tried(7))
        assert store.open("best").status().state == "running"
        with pytest.raises(SessionError, match="in use"):
            store.open("best").delete()
    finally:
        run.request_stop()
        assert run.wait(120)
    result = read_search_result(run.session)
    assert (result.state, result.tuning.state, run.failure) == ("finished", "stopped", None)
    assert result.test.rows and result.tuning.score >= result.tuning.default_score
    assert sum(trial.state == "failed" for trial in result.tuning.trials) <= 1
    assert len(list(run.session.trials_folder.glob("*/session.json"))) == 2
    assert queued.wait(60) and Board(queued.session).state == read_result(queued.session).state == "stopped"


def test_a_failed_download_costs_only_its_trial_and_a_model_asked_for_wins(topics_csv, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    fixed = {"encoder": "nobody/nothing", "hidden_size": 8, "embedding_size": 8, "epochs": 1, "device": "cpu"}
    request = choose_request("3m", ["hybrid", "transformer", "cnn"], fixed | {"threads": 1}, 3)
    run = start_search(Source(data=(str(topics_csv),)), request, SessionStore())
    assert run.wait(180) and not run.failure
    result = read_search_result(run.session)
    [failed] = (trial for trial in result.tuning.trials if trial.state == "failed")
    assert "Cannot download" in failed.note
    assert Session(run.session.path).manifest.model == "cnn" and run.session.name == "topics-tuned-1"
    assert result.state == "finished" and result.test.rows
    assert any("ngram, did better" in text for text in result.notices)
