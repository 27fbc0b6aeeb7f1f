"""Two gloo ranks on loopback."""

import json
import os
import socket
import subprocess
import sys

import psutil
import pytest

import textclf
from textclf.data import Source
from textclf.sessions import SessionStore, read_result
from textclf.settings import choose_settings
from textclf.training import start_run

# With no dropout, two ranks take the very steps that one does. The last batch has one row, so one rank idles.
CALM = {"model": "cnn", "embedding_size": 8, "hidden_size": 8, "batch_size": 191, "epochs": 6, "patience": 0}
CALM |= {"dropout": 0, "word_dropout": 0, "embedding_dropout": 0, "precision": "float32", "threads": 1}
CALM |= {"optimizer": "sgd", "embedding_rate": 0, "learning_rate": 0.5, "init": "torch", "metric": "loss"}
PROBES = ["late fee", "reset my password"]


def test_train_runs_under_torchrun_and_matches_one_process(topics_csv):
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command += [f"--master-port={port}", "-m", "textclf_tui", "train", topics_csv, "--json"]
    command += [f"--set={name}={value}" for name, value in CALM.items()]
    run = subprocess.run(
        command, capture_output=True, text=True, timeout=120, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    )
    assert run.returncode == 0, run.stderr
    shared, alone = json.loads(run.stdout), textclf.train(topics_csv, **CALM)
    assert shared["device"].startswith("2 ranks")
    assert shared["validation"]["rows"] == alone.validation.rows
    expected = textclf.load(alone).predict_proba(PROBES)
    assert textclf.load(shared["session"]).predict_proba(PROBES) == pytest.approx(expected, abs=1e-4)


def test_a_pause_holds_the_ranks_and_a_dead_rank_fails_the_run(topics_csv, wait_for):
    settings = choose_settings(CALM | {"devices": "cpu,cpu", "epochs": 10**6})
    run = start_run(Source(data=(str(topics_csv),)), settings, SessionStore())
    first_epochs = wait_for(run.session, lambda view: view.best)
    assert sum(report.rows for report in first_epochs.progress if report.step <= 2) == 192
    run.session.request_pause()
    step = wait_for(run.session, lambda view: view.state == "paused").step
    run.session.request_pause(False)
    wait_for(run.session, lambda view: view.step > step)
    [follower] = [child for child in psutil.Process().children() if child.environ().get("RANK") == "1"]
    follower.kill()
    assert run.wait(60)
    result = read_result(run.session)
    assert (result.state, result.test.rows) == ("failed", 24)
    assert "rank 1 was killed by signal 9" in result.error
