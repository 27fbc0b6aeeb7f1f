"""Scoring texts with a saved linear model. A text's answer never depends on the others in its batch."""

import numpy as np

from textclf.analysis.problem import Floats
from textclf.data.arrays import Mask, Strings
from textclf.linear.compiling import in_parallel
from textclf.linear.solver import Singles, margins
from textclf.linear.storage import unpack_features, unpack_tables
from textclf.linear.vocabulary import Found
from textclf.linear.words import WordReader, blocks_of
from textclf.sessions.checkpoint import Assets, Checkpoint
from textclf.training.cpu import usable_cores
from textclf.training.learner import Sight

LOGITS_A_MARGIN = 3  # Brings margins near to calibrated, for the loss curves and for calibrate=false.
SKETCH_WIDTH = 1024  # An embedding folds the n-grams into this many signed sums, which keeps their cosines.
LEANING = 0.35  # The weight in an embedding of the classes that a text leans to, beside its wording.


class NgramScorer:
    _embedding_width = 0

    def __init__(self, checkpoint: Checkpoint, assets: Assets, device: str, threads: int) -> None:
        tokenizer, self._vocabulary, self._weighting = unpack_features(assets)
        self._reader, self._threads = WordReader(tokenizer), threads or usable_cores()
        self._outputs = checkpoint.card.decision.problem.outputs
        shape = 1 + self._embedding_width, len(self._vocabulary.keys), self._outputs
        self._tables = unpack_tables(checkpoint.weights, *shape)

    def logits(self, texts: Strings) -> tuple[Floats, Mask]:
        return self._logits(texts, None)

    def embed(self, texts: Strings) -> Floats:
        return self._embed(texts, None)

    def look(self, texts: list[str]) -> list[Sight]:
        return [Sight(np.array([[0, len(text)]]), cut=False) for text in texts]

    def _embed(self, texts: Strings, embeddings: Singles | None) -> Floats:
        """What the classifier is given, and then what it makes of it."""
        found = Found.join([self._vocabulary.find(words) for words in self._reader.read_blocks(texts, 1)])
        matrix, rows = self._weighting.matrix(found, embeddings), np.arange(len(texts))
        features, owners = found.features.values, np.repeat(rows, found.features.lengths)
        signs, columns = np.divmod(self._vocabulary.keys[features] >> 8 & 2 * SKETCH_WIDTH - 1, SKETCH_WIDTH)
        values = np.sqrt(self._weighting.squared_scales[features]) * matrix.row_scales[owners]
        sketch = np.bincount(
            owners * SKETCH_WIDTH + columns, values * (1 - 2 * signs), len(rows) * SKETCH_WIDTH
        )
        leaning = np.tanh(margins(self._tables, self._outputs, matrix, rows) * LOGITS_A_MARGIN / 2) / 2
        parts = sketch.reshape(-1, SKETCH_WIDTH), matrix.dense[:, 1:], leaning * LEANING
        return np.hstack(parts, dtype=np.float32)

    def _logits(self, texts: Strings, embeddings: Singles | None) -> tuple[Floats, Mask]:
        blocks = blocks_of(texts, self._threads)
        starts = np.cumsum([0, *map(len, blocks)])

        def score(block: int) -> tuple[Singles, Mask]:
            found = self._vocabulary.find(self._reader.read(blocks[block]))
            own = None if embeddings is None else embeddings[starts[block] : starts[block + 1]]
            matrix, rows = self._weighting.matrix(found, own), np.arange(len(found.understood))
            return margins(self._tables, self._outputs, matrix, rows) * LOGITS_A_MARGIN, found.understood

        logits, understood = zip(*in_parallel(score, range(len(blocks)), self._threads), strict=True)
        return np.concatenate(logits), np.concatenate(understood)
