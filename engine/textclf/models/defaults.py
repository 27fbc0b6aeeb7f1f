"""Defaults that follow the size of the data and the length of its texts."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textclf.settings import Settings

LONGEST_DEFAULT_TEXT = 512


@dataclass(frozen=True)
class DataProfile:
    lengths: NDArray[np.int64]  # Of the training texts, in tokens.
    classes: int

    @property
    def has_many_classes(self) -> bool:
        return self.classes >= 20


def recurrent(settings: Settings, data: DataProfile) -> dict[str, Any]:
    return _shared(settings, data) | {"pooling": "max", "hidden_size": 128 if data.has_many_classes else 64}


def convolutional(settings: Settings, data: DataProfile) -> dict[str, Any]:
    width = 128 if data.has_many_classes else 64
    return _shared(settings, data) | {"pooling": "mixed", "hidden_size": width, "embedding_size": width}


def _shared(settings: Settings, data: DataProfile) -> dict[str, Any]:
    rows = len(data.lengths)
    batch_size = 128 if rows > 40_000 else 64 if rows > 5000 else 32 if rows > 300 else 8
    # The rate falls to zero over the run, so it is planned to end about where overfitting would begin.
    steps = (1000 if data.has_many_classes else 600) * (1.3 if settings.vectors else 1)
    fewest_epochs = 3 if rows > 40_000 and not data.has_many_classes else 4
    epochs = int(np.clip(ceil(steps / ceil(rows / batch_size)), fewest_epochs, 20))
    # The cut spares all but the longest few texts, and leaves room for longer ones at prediction time.
    usual_length = int(np.percentile(data.lengths, 99))
    return {
        "batch_size": batch_size,
        "epochs": epochs,
        "patience": max(3, epochs // 2),
        "max_tokens": int(np.clip(ceil(usual_length / 32) * 32, 128, LONGEST_DEFAULT_TEXT)),
        "min_count": 2 if data.lengths.sum() > 500_000 else 1,
        "dropout": 0.3,
        "word_dropout": 0.2,
        "embedding_dropout": 0.2,
        "learning_rate": 0.3 if settings.optimizer == "sgd" else 0.003,
        "embedding_rate": 0.1 if data.has_many_classes else 0.04 if settings.vectors else 0.05,
    }


def fine_tuning(rows: int, classes: int, encoder_width: int) -> dict[str, Any]:
    batch_size = 32 if rows > 2000 else 16
    # A new head over many classes needs more steps before the encoder's features can show.
    epochs = int(np.clip(ceil((500 + 20 * classes) / ceil(rows / batch_size)), 2 if rows > 50_000 else 3, 20))
    return {
        "batch_size": batch_size,
        "epochs": epochs,
        "patience": max(2, epochs // 3),
        "max_tokens": 256,
        "optimizer": "adamw",
        "learning_rate": 1e-4 if encoder_width < 512 else 3e-5 if encoder_width < 1024 else 1e-5,
        "weight_decay": 0.01,
        "warmup": 0.1,
        "clip": 1,
    }
