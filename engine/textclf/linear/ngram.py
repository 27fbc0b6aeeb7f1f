"""The ngram model: a linear support vector machine over words, pairs of words and pieces of words.

- A feature is present or absent, and scaled by its rarity and by naive Bayes's odds (weighting.py).
- Scripts without spaces are read a character at a time, with triples as well as pairs (words.py).
- The solver needs no learning rate and converges in a few passes, so nothing has to be tuned (solver.py).
- Each class starts from its share of the rows, so a rare one begins with most negatives already right.
- The vocabulary includes the validation texts, since they are learned from in the end. Their labels play no
  part until then.
"""

from collections.abc import Generator
from math import ceil
from time import perf_counter
from typing import Any

import numpy as np
import pyarrow as pa

from textclf.analysis.problem import Floats, Targets
from textclf.data.arrays import Indices, Strings, chunks
from textclf.data.sampling import label_pairs
from textclf.linear.memory import releasing_after, using_up
from textclf.linear.scorer import LOGITS_A_MARGIN
from textclf.linear.solver import Singles, Solver, is_compiled, margins
from textclf.linear.storage import pack_features, pack_tables
from textclf.linear.vocabulary import Found, Vocabulary
from textclf.linear.weighting import BIAS, Weighting, members_of
from textclf.linear.words import BLOCK_BYTES, WordReader
from textclf.phrases import counted
from textclf.sessions.checkpoint import Assets, Weights
from textclf.sessions.events import Phase, Progress, Started
from textclf.text.tokenizer import Tokenizer, require_tokens
from textclf.training.cpu import usable_cores
from textclf.training.learner import Job, LearnerEvent

MOST_FEATURES = 2**20
MOST_WEIGHTS = 2**27  # Features times classes, which bounds the memory.
RIVALRY = 0.3  # A row is a negative for every other class, so among many it counts for more in its own.
STEP_READS = 40_000_000  # Table rows read between reports: a small part of a second.
FEWEST_STEPS = 4  # In an epoch, so that even a small run draws a curve.
REPORTED_ROWS = 256  # Of each step, scored before they are learned from, for the running loss and accuracy.


class NgramLearner:
    def __init__(self, job: Job) -> None:
        self._job, self._problem = job, job.problem
        self._threads = job.settings.threads or usable_cores()
        self._settings = job.settings.with_defaults(self._defaults())
        self._train_rows = np.arange(len(job.train_texts))
        self._validation_rows = np.arange(len(job.validation_texts)) + len(job.train_texts)
        self._random = np.random.default_rng(job.settings.seed)
        self._assets: Assets = {}
        self._device = f"CPU, {counted(self._threads, 'thread')}"

    def _defaults(self) -> dict[str, Any]:
        return {
            "epochs": 4,
            "patience": 0,  # The problem is convex, so later epochs do not overfit.
            "cost": 0.15 if self._problem.task == "multilabel" else 1.0,
            "max_features": min(MOST_FEATURES, MOST_WEIGHTS // self._problem.outputs),
        }

    def fit(self) -> Generator[LearnerEvent, None, None]:
        job = self._job
        texts = pa.chunked_array(chunks(job.train_texts) + chunks(job.validation_texts))
        embeddings = yield from self._embed(texts)
        found, vocabulary = yield from self._find_features(texts)
        yield Phase(name="Weighing n-grams")
        rows, classes = self._positives(job.train_targets)
        sizes = np.bincount(classes, minlength=self._problem.outputs)
        members = members_of(rows, classes, len(sizes))
        with releasing_after(len(found.features.values) // BLOCK_BYTES[1]):
            labelled = len(self._train_rows)
            weighting = Weighting.fit(vocabulary, found.features, labelled, members, self._threads)
        self._assets |= pack_features(self._tokenizer, vocabulary, weighting)
        self._matrix = weighting.matrix(found, embeddings)
        self._solver = self._new_solver(weighting, sizes)
        self._solver.label(rows, classes)

        reads = self._matrix.reads(self._train_rows, len(self._solver.tables))
        steps = min(max(ceil(reads / STEP_READS), FEWEST_STEPS), len(self._train_rows))
        yield Started(
            settings=self._settings.model_dump(mode="json"),
            device=self._device,
            epochs=self._settings.epochs,
            steps_per_epoch=steps,
            parameters=self._solver.tables.shape[1] * self._problem.outputs,
            vocabulary=len(vocabulary.keys),
        )
        for epoch in range(self._settings.epochs):
            order = self._random.permutation(self._train_rows)
            for step, part in enumerate(np.array_split(order, steps), epoch * steps + 1):
                yield self._take_step(step, part)

    def validation_logits(self) -> Floats:
        return self._logits(self._validation_rows)

    def assets(self) -> Assets:
        return self._assets

    def weights(self) -> Weights:
        return pack_tables(self._solver.tables, self._matrix.dense.shape[1])

    def refit(self, validation_targets: Targets) -> Weights:
        """The new rows first, and then one pass over all, for the old ones to make room."""
        rows, classes = self._positives(validation_targets)
        self._solver.label(self._validation_rows[rows], classes)
        for part in (self._validation_rows, np.arange(len(self._matrix.features))):
            self._solver.visit(self._random.permutation(part), self._threads)
        return self.weights()

    def _embed(self, texts: Strings) -> Generator[Phase, None, Singles | None]:
        """Dense features to set beside the n-grams. This model has none."""
        yield from ()
        return None

    def _find_features(self, texts: Strings) -> Generator[Phase, None, tuple[Found, Vocabulary]]:
        settings = self._settings
        yield Phase(name="Tokenising" if is_compiled() else "Compiling, on the first run only")
        self._tokenizer = Tokenizer.from_settings(settings)
        blocks = WordReader(self._tokenizer).read_blocks(texts, self._threads)
        lengths = np.concatenate([block.rows.lengths for block in blocks])
        require_tokens(lengths[self._train_rows], "Drop less from the texts, or check the text column.")
        yield Phase(name="Counting n-grams")
        vocabulary = Vocabulary.fit(blocks, settings.max_features, settings.char_ngrams)
        yield Phase(name="Finding n-grams")
        return Found.join(using_up(vocabulary.find, blocks, self._threads)), vocabulary

    def _positives(self, targets: Targets) -> tuple[Indices, Indices]:
        """Row and output of each label that applies and that the model knows."""
        rows, classes = label_pairs(self._problem.output_targets(targets))
        known = classes < self._problem.outputs
        return rows[known], classes[known]

    def _new_solver(self, weighting: Weighting, positives: Indices) -> Solver:
        problem = self._problem
        weights = np.ones(problem.outputs)
        if self._settings.class_weights:
            weights = problem.class_weights(self._job.train_targets).astype(float)
        rivals = problem.outputs - 1 if problem.task == "multiclass" else 1
        costs = np.stack([np.ones(problem.outputs), weights * rivals**RIVALRY], axis=1) * self._settings.cost
        solver = Solver(self._matrix, weighting.squared_scales, costs)
        weighted, negatives = positives * weights, len(self._train_rows) - positives
        solver.start_from(0, (weighted - negatives) / (weighted + negatives) / BIAS)
        return solver

    def _take_step(self, step: int, rows: Indices) -> Progress:
        began, reported = perf_counter(), rows[:REPORTED_ROWS]
        logits, targets = self._logits(reported), self._job.train_targets[reported]
        self._solver.visit(rows, self._threads)
        return Progress(
            step=step,
            rows=len(rows),
            loss=self._problem.loss(logits, targets),
            accuracy=self._problem.accuracy(logits, targets),
            learning_rate=0,
            seconds=perf_counter() - began,
        )

    def _logits(self, rows: Indices) -> Singles:
        tables, outputs = self._solver.tables, self._problem.outputs
        return margins(tables, outputs, self._matrix, rows, self._threads) * LOGITS_A_MARGIN
