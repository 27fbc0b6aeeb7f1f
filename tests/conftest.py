import os
from pathlib import Path

import pytest

from topics import save_tiny_encoder, topic_rows, write_rows

# The Hub cache stays where it is, though XDG_CACHE_HOME moves below.
os.environ.setdefault(
    "HF_HOME", str(Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "huggingface").expanduser())
)
os.environ["TOKENIZERS_PARALLELISM"] = "false"


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test writes to the checkout's sessions or to the user's cache."""
    monkeypatch.setenv("TEXTCLF_SESSIONS", str(tmp_path_factory.mktemp("sessions")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def topics_csv(tmp_path_factory):
    return write_rows(tmp_path_factory.mktemp("data") / "topics.csv", topic_rows())


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))
