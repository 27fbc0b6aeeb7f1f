"""Texts that occur more than once."""

from dataclasses import dataclass

import numpy as np

from textclf.data import Dataset
from textclf.data.arrays import Indices, Mask

MOST_LISTED = 100


@dataclass(frozen=True)
class Repeat:
    row: int  # Of the first copy.
    copies: int
    conflicting: bool  # Its copies have different labels.


@dataclass(frozen=True, eq=False)
class Duplicates:
    first_copy: Indices  # For each row, the first row with its text.
    repeated: Mask
    in_conflict: Mask  # Rows whose copies do not all have the same label.
    texts: int
    extra_rows: int
    conflicting: int
    most_repeated: tuple[Repeat, ...]

    @staticmethod
    def of(dataset: Dataset) -> "Duplicates":
        _, firsts, text_of, copies = np.unique(
            dataset.hashes, return_index=True, return_inverse=True, return_counts=True
        )
        repeated = copies[text_of] > 1
        conflicting = np.zeros(len(firsts), bool)
        conflicting[_texts_in_conflict(dataset, text_of, repeated)] = True
        texts = np.flatnonzero(copies > 1)
        listed = texts[np.lexsort((firsts[texts], -copies[texts]))[:MOST_LISTED]]
        return Duplicates(
            first_copy=firsts[text_of],
            repeated=repeated,
            in_conflict=conflicting[text_of],
            texts=len(texts),
            extra_rows=len(dataset) - len(firsts),
            conflicting=int(conflicting.sum()),
            most_repeated=tuple(Repeat(int(firsts[t]), int(copies[t]), bool(conflicting[t])) for t in listed),
        )


def _texts_in_conflict(dataset: Dataset, text_of: Indices, repeated: Mask) -> Indices:
    rows = np.flatnonzero(repeated & dataset.labelled)
    rows = rows[np.argsort(text_of[rows])]
    texts, targets = text_of[rows], dataset.targets[rows]
    differs = targets[1:] != targets[:-1]
    differs = differs.any(axis=1) if differs.ndim == 2 else differs
    return np.compress(differs & (texts[1:] == texts[:-1]), texts[1:])
