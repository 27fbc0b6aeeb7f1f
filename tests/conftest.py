import os
from pathlib import Path

import pytest

from topics import FILLER, TOPICS, topic_rows, write_rows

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
    """A folder with a two-layer BERT of random weights that knows the words above."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *FILLER, *" ".join(TOPICS.values()).split()]
    BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    with torch.random.fork_rng():
        torch.manual_seed(0)
        config = BertConfig(vocab_size=len(words), max_position_embeddings=64, initializer_range=0.1, **sizes)
        BertModel(config).save_pretrained(folder)
    return folder
