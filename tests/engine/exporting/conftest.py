import shutil
from pathlib import Path

import pytest

import textclf
from textclf.sessions import Session
from topics import topic_rows

RECORDED = Path(__file__).parents[1] / "runs" / "format-1"
TASKS = {
    "multiclass": lambda label: label,
    "binary": lambda label: "alarm" if label == "login" else "calm",
    "multilabel": lambda label: [label, "money"] if label == "billing" else [label],
}


@pytest.fixture
def train(tmp_path):
    def train(task="multiclass", rows=None, **settings):
        texts, labels = zip(*(rows or topic_rows(90)), strict=True)
        settings = {"epochs": 1, "threads": 1, "sessions": tmp_path / "sessions"} | settings
        return Session(Path(textclf.train(texts, map(TASKS[task], labels), **settings)))

    return train


@pytest.fixture
def recorded(tmp_path):
    """A copy of a session that the first release saved, whose data is gone."""
    return lambda model: Session(Path(shutil.copytree(RECORDED / model, tmp_path / "sessions" / model)))


@pytest.fixture
def out(tmp_path):
    (folder := tmp_path / "out").mkdir()
    return folder
