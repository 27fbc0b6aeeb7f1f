"""When a trial takes the lead, the winner's folder is away for an instant, and comes back as another run."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path

import pytest

import textclf
from textclf.data import Source
from textclf.errors import SessionError
from textclf.sessions import Session, SessionStore, Timeline
from textclf.sessions.liveness import RunLock
from textclf.sessions.rows import read_predictions
from textclf.sessions.session import SEARCH_LOCK, SEARCH_LOG
from textclf.tuning import Board, choose_request, start_search


def test_whatever_is_asked_of_the_winner_meanwhile_is_asked_of_the_new_leader(tmp_path, monkeypatch):
    store, pool, rename = SessionStore(tmp_path / "sessions"), ThreadPoolExecutor(12), Path.rename
    path, asked, before = store.root / "best", {}, {}

    def ask_while_away(folder, target):
        if folder != path or asked:
            moved = rename(folder, target)
            if target == path:  # Back in place. The search must not end before the answers are in.
                wait(asked.values())
            return moved
        timeline, model, board = Timeline(Session(path)), textclf.load(path), Board(Session(path))
        before.update(timeline=timeline, model=model, board=board, weights=model.predict_proba(["late"]))
        problem, answer = model.decision.problem, model.predict(["late"])[0]
        moved = rename(folder, target)
        questions = {
            "running": Session(path).is_running,
            "state": lambda: Session(path).status().state,
            "listed": lambda: [(each.session.name, each.problem) for each in store.listings()],
            "trial": lambda: store.open("best").manifest.trial,
            "model": lambda: textclf.load(path).predict_proba(["late"]),
            "rows": lambda: len(read_predictions(Session(path), "validation", problem).texts),
            "refreshed": model.refresh,
            "changed": timeline.refresh,
            "prompt": lambda: Session(path).record_prompt("late", answer, 1),
            "stop": Session(path).request_stop,
        }
        asked.update({name: pool.submit(question) for name, question in questions.items()})
        wait(asked.values(), 0.3)
        return moved

    monkeypatch.setattr(Path, "rename", ask_while_away)
    request = choose_request("1h", ["ngram"], {"threads": 1, "metric": "loss"}, 40)
    run = start_search(Source(data=("sample",)), request, store, "best")
    assert run.wait(120) and not run.failure
    got, board = {name: answer.result() for name, answer in asked.items()}, Board(run.session)
    assert (got["running"], got["state"], got["listed"]) == (True, "running", [("best", None)])
    assert (
        board.state == "stopped" and got["trial"] > 1 and got["rows"] and got["refreshed"] and got["changed"]
    )
    assert (got["model"] != before["weights"]).any()
    before["timeline"].refresh()
    assert before["timeline"].events == Timeline(run.session).events
    assert [prompt.text for prompt in before["timeline"].view().prompts] == ["late"]
    # A leaderboard that is out of date still knows where each trial is.
    assert before["board"].session_of(board.leader).path == path
    assert before["board"].session_of(board.trials[1]).manifest.trial == 1


@pytest.mark.parametrize("gone", ["removed in mid-search", "killed as the lead changed"])
def test_nobody_waits_for_a_winner_that_will_not_come_back(gone):
    store = SessionStore()
    winner = Session(store.root / "best")
    winner.trials_folder.mkdir(parents=True)
    (winner.trials_folder / SEARCH_LOG).touch()
    with ExitStack() as search:
        if gone == "removed in mid-search":
            search.callback(RunLock(winner.trials_folder / SEARCH_LOCK).release)
        else:
            winner.lead_change_file.touch()
        assert not winner.is_running() and not store.listings()
        with pytest.raises(SessionError, match="No such session"):
            store.open("best")
