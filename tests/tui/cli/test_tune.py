import json
import shlex
import signal
import subprocess
import sys

import psutil
import pytest

import textclf
from textclf.data import Source
from textclf.sessions import SessionStore
from textclf.settings import choose_settings
from textclf.tuning import Board, choose_request, read_search_result, start_search
from textclf.tuning.family import Family
from textclf.tuning.scheduling import Schedule
from textclf.tuning.tasks import Cost, Prospect


def test_tune_prints_its_trials_and_a_command_that_repeats_the_winner(command):
    tuned = command(
        "tune", "sample", "--model", "ngram", "--trials", 5, "--seed", 3, "--set", "threads=1", "--json"
    )
    search = tuned.json["tuning"]
    assert tuned.err.count("Trial ") == len(search["trials"]) == 5
    assert search["score"] == tuned.json["validation"]["macro_f1"] >= search["default_score"]
    assert (
        command(*shlex.split(search["command"])[1:], "--json").json["validation"] == tuned.json["validation"]
    )


def test_attach_follows_a_search_to_its_winner(command):
    request = choose_request("1h", ["ngram"], {"threads": 1, "metric": "loss"}, 6)
    search = start_search(Source(data=("sample",)), request, SessionStore())
    attached = command("attach", "--json")
    assert search.wait(60) and attached.err.count("Trial ") == 6
    assert attached.json == json.loads(read_search_result(search.session).model_dump_json())


def test_the_default_model_is_finished_and_tested_however_short_the_budget(command):
    result = command("tune", "sample", "--budget", "0.001s", "--set", "threads=1", "--json").json
    assert (result["state"], len(result["tuning"]["trials"])) == ("finished", 1) and result["test"]["rows"]
    assert "took the whole budget" in result["tuning"]["notices"][0]


def test_a_model_that_was_cut_short_is_not_called_untried():
    schedule = Schedule(100, has_vectors=False)
    for model in ("hybrid", "transformer"):
        schedule.families.append(Family(Prospect(model, Cost(70)), choose_settings({"model": model}), 0))
    advice = schedule.budget_advice(tried={schedule.families[0]})
    assert advice == "A larger budget would let it finish hybrid (about 2m) and try transformer (about 2m)."


def test_a_bad_budget_is_one_line_and_leaves_nothing(command):
    outcome = command("tune", "sample", "--budget", "soon")
    assert (outcome.status, outcome.err.count("\n")) == (1, 1) and "90s, 5m" in outcome.err
    assert not SessionStore().listings()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_search_outlives_a_hangup_and_no_signal_loses_its_best(ending):
    arguments = [
        "tune",
        "sample",
        "--budget",
        "1h",
        "--model",
        "ngram",
        "--set",
        "threads=1",
        "--name",
        "best",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "textclf_tui", *arguments], **pipes) as run:
        next(line for line in run.stderr if line.startswith("Trial 2"))
        run.send_signal(signal.SIGHUP)
        next(line for line in run.stderr if line.startswith("Trial 4"))
        [worker] = psutil.Process(run.pid).children()
        run.send_signal(ending)
        out, _ = run.communicate()
    winner = SessionStore().open("latest")
    assert textclf.load(winner).predict(["where is my parcel?"])
    if ending == signal.SIGTERM:
        assert run.returncode == 143 and not worker.is_running()
        assert "flattered" in out and "textclf-tui train sample" in out
        assert (winner.status().state, winner.status().split) == ("finished", "test")
    else:
        assert winner.status().state == Board(winner).state == "interrupted"
        assert textclf.resume(winner).test.rows
