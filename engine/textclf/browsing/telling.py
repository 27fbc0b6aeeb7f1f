"""The words that say most about each class."""

from dataclasses import dataclass

import numpy as np

from textclf.browsing.scanning import Sample
from textclf.cancelling import Cancelled, stop_if
from textclf.data import Dataset
from textclf.data.arrays import Indices
from textclf.data.sampling import label_pairs
from textclf.settings import Settings
from textclf.text.ragged import Ragged
from textclf.text.tokenizer import Tokenizer

SAMPLE_BYTES = 8 * 2**20
WORDS_A_CLASS = 24


@dataclass(frozen=True)
class TellingWords:
    """Ranked by the correlation between a row having the word and having the label."""

    by_label: dict[str, list[str]]
    rows: int
    population: int

    @staticmethod
    def of(dataset: Dataset, training_rows: Indices, cancelled: Cancelled = None) -> "TellingWords":
        sample = Sample.of(dataset, training_rows, SAMPLE_BYTES)
        tokens = Tokenizer.from_settings(Settings(tokenizer="words")).tokenise(sample.texts)
        present = _once_a_row(tokens.rows, len(tokens.words))
        rows_with_word = np.bincount(present.values, minlength=len(tokens.words))
        rows, labels = label_pairs(dataset.targets[sample.rows])
        by_label = {}
        for index, label in enumerate(dataset.labels):
            stop_if(cancelled)
            ranked = _ranked(present, rows[labels == index], rows_with_word)
            by_label[label] = [tokens.words[word] for word in ranked[:WORDS_A_CLASS]]
        return TellingWords(by_label, len(sample.rows), sample.population)


def _once_a_row(rows: Ragged, words: int) -> Ragged:
    pairs = np.sort(np.repeat(np.arange(len(rows)), rows.lengths) * words + rows.values)
    row, word = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], max(words, 1))
    return Ragged.from_lengths(word.astype(np.int32), np.bincount(row, minlength=len(rows)))


def _ranked(present: Ragged, members: Indices, rows_with_word: Indices) -> Indices:
    words, together = np.unique(present.take(members).values, return_counts=True)
    total, anywhere = len(present), rows_with_word[words]
    excess = together * total - anywhere * len(members)
    # One row proves nothing about a word, unless the class has hardly any more.
    telling = (excess > 0) & (together >= (2 if len(members) > 3 else 1))
    correlation = excess[telling] / np.sqrt(anywhere[telling] * (total - anywhere[telling]))
    return words[telling][np.argsort(-correlation, kind="stable")].astype(np.int64)
