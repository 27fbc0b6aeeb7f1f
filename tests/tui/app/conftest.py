import asyncio
import shutil

import pytest

import textclf
from textclf.sessions import SessionStore
from textclf_tui import runs
from topics import topic_rows, write_rows

HOSTILE = "[/url]\x1b]0;owned\x07"


@pytest.fixture(autouse=True)
def quick_polling(monkeypatch):
    monkeypatch.setattr(runs, "LIVE_SECONDS", 0.2)
    for module in ("textual.app", "textual.pilot"):  # They wait for an idle CPU, which training never leaves.
        monkeypatch.setattr(f"{module}.wait_for_idle", lambda *_: asyncio.sleep(0.01))
    monkeypatch.delenv("COLORFGBG", raising=False)
    monkeypatch.delenv("TEXTCLF_THEME", raising=False)


@pytest.fixture
def store(tmp_path):
    return SessionStore(tmp_path / "sessions")


@pytest.fixture(scope="session")
def hostile_csv(tmp_path_factory):
    """Markup and escape bytes in the file's name, a label and some rows."""
    rows = [
        (f"{text} {HOSTILE}", HOSTILE) if label == "login" else (text, label) for text, label in topic_rows()
    ]
    return write_rows(tmp_path_factory.mktemp("data") / "[b]\x1b]0;owned\x07.csv", rows)


@pytest.fixture(scope="session")
def trained(tmp_path_factory, topics_csv, hostile_csv):
    """Trains a run of each kind once, when it is first asked for."""
    root = tmp_path_factory.mktemp("trained")
    texts, labels = zip(*topic_rows(), strict=True)
    data = {
        "topics": (topics_csv,),
        "hostile": (hostile_csv,),
        "binary": (texts, ["yes" if label == "login" else "no" for label in labels]),
        "multilabel": (texts, [[label, "money"] if label == "billing" else [label] for label in labels]),
    }

    def train(kind):
        if not (root / kind).exists():
            textclf.train(
                *data[kind], name=kind, sessions=root, model="cnn", epochs=3, batch_size=8, threads=1
            )
        return root / kind

    return train


@pytest.fixture
def saved(trained, store):
    """Puts a copy of a trained run in the test's own store."""

    def copy(kind="topics", name=None):
        shutil.copytree(trained(kind), store.root / (name or kind))
        return store.open(name or kind)

    return copy
