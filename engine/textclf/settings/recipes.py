"""Four well-known tutorial set-ups, as groups of settings over the shared models and loop."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Recipe:
    summary: str
    settings: dict[str, Any]
    # Used where the data has them and the user has not chosen.
    label_column: str | None = None
    classes: tuple[str, ...] = ()


# A recipe runs all its epochs at one rate, with none of the tuned models' regularisation.
_AS_PUBLISHED: dict[str, Any] = {
    "patience": 0,
    "schedule": "constant",
    "warmup": 0,
    "optimizer": "adam",
    "weight_decay": 0,
    "clip": 0,
    "embedding_rate": 0,
    "dropout": 0,
    "embedding_dropout": 0,
    "word_dropout": 0,
    "init": "torch",
    "vocabulary": 0,
    "min_count": 1,
    "max_tokens": 0,
}

RECIPES = {
    "news-bilstm": Recipe(
        "Two bidirectional LSTM layers and a batch-norm head, written for AG News.",
        _AS_PUBLISHED
        | {
            "model": "bilstm",
            "tokenizer": "words",
            "vocabulary": 40_000,
            "max_tokens": 128,
            "embedding_size": 128,
            "layers": 2,
            "hidden_size": 64,
            "layer_dropout": 0.3,
            "pooling": "mean",
            "head_size": 64,
            "dropout": 0.3,
            "learning_rate": 0.02,
            "batch_size": 128,
            "epochs": 3,
        },
    ),
    "toxic-bilstm": Recipe(
        "A small bidirectional LSTM on frozen GloVe vectors, written for toxic comments.",
        _AS_PUBLISHED
        | {
            "model": "bilstm",
            "tokenizer": "joined_letters",
            "stop_words": True,
            "extra_stop_words": ("wikipedia", "article", "articles", "page", "im", "nt", "m", "s"),
            "end_token": True,
            "vectors": "glove.6B.300d",
            "freeze_vectors": True,
            "hidden_size": 25,
            "pooling": "last",
            "learning_rate": 0.001,
            "batch_size": 16,
            "epochs": 10,
            "validation_share": 0.2,
            "metric": "roc_auc",  # Few comments are toxic, which makes F1 at one threshold jump about.
        },
        label_column="toxic",
    ),
    "sentiment-cnn": Recipe(
        "One tiny convolution trained a row at a time, written for reviews and tweets.",
        _AS_PUBLISHED
        | {
            "model": "cnn",
            "tokenizer": "words",
            "embedding_size": 10,
            "hidden_size": 10,
            "kernel_sizes": (3,),
            "pooling": "mean",
            "optimizer": "sgd",
            "learning_rate": 0.1,
            "batch_size": 1,
            "epochs": 10,
        },
    ),
    "newsgroups-lstm": Recipe(
        "One LSTM layer with Keras's initial weights, written for four of the 20 Newsgroups.",
        _AS_PUBLISHED
        | {
            "model": "lstm",
            "tokenizer": "letters",
            "strip_html": True,
            "strip_emails": True,
            "strip_urls": True,
            "stop_words": True,
            "max_tokens": 500,
            "keep": "last",
            "embedding_size": 32,
            "hidden_size": 100,
            "pooling": "last",
            "init": "keras",
            "learning_rate": 0.001,
            "batch_size": 64,
            "epochs": 12,
            "test_share": 0.2,
        },
        classes=("comp.graphics", "rec.motorcycles", "sci.med", "talk.politics.misc"),
    ),
}
