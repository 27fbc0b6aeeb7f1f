"""Ranking labels by how likely they are to be wrong."""

import numpy as np

from textclf.auditing.label_report import LabelReport, Likeliest
from textclf.auditing.watching import Progress, Watch
from textclf.browsing.scanning import Cancelled
from textclf.data import Dataset, Split, Splits
from textclf.data.sampling import draw, label_pairs
from textclf.data.splits import _units
from textclf.linear.solver import Solver, margins
from textclf.linear.vocabulary import Found, Vocabulary
from textclf.linear.weighting import Weighting
from textclf.linear.words import WordReader
from textclf.settings import Settings
from textclf.text.tokenizer import Tokenizer


def judge_labels(
    dataset: Dataset,
    splits: Splits,
    *,
    seed: int = 0,
    threads: int = 0,
    cancelled: Cancelled | None = None,
    progress: Progress | None = None,
) -> LabelReport:
    watch, size, classes = Watch(cancelled, progress), len(dataset), len(dataset.labels)
    taught, targets = dataset.labelled & (splits.membership != Split.TEST), dataset.targets
    unlabelled = np.flatnonzero(~dataset.labelled)
    if classes < 2 or not taught.any():
        nothing = Likeliest(dataset.labels, np.full((size, 1), -1, np.int32), np.zeros((size, 1), np.float32))
        notice = "Judging labels needs rows of two classes."
        return LabelReport(nothing, nothing.values[:, 0], unlabelled[:0], 0, unlabelled, targets, (notice,))
    watch.tell("Reading the texts", 0)
    blocks = WordReader(Tokenizer.from_settings(Settings())).read_blocks(dataset.texts, 1)
    vocabulary = Vocabulary.fit(blocks, 2**18, 5)
    found = Found.join([vocabulary.find(block) for block in blocks])
    weighting = Weighting.fit(vocabulary, found.features, size, [np.arange(size)], 1)
    matrix, logits = weighting.matrix(found), np.zeros((size, classes), np.float32)
    keys, unit_of = _units(dataset.hashes, dataset.groups)
    folds, random = (draw(keys, f"folds {seed}") * 5).astype(int)[unit_of], np.random.default_rng(seed)
    for fold in range(5):
        watch.tell("Judging labels", fold / 5)
        solver = Solver(matrix, weighting.squared_scales, np.full((classes, 2), 0.5))
        solver.label(*label_pairs(targets))
        for _ in range(3):
            solver.visit(random.permutation(np.flatnonzero(taught & (folds != fold))), 1)
        logits[folds == fold] = 4 * margins(solver.tables, classes, matrix, np.flatnonzero(folds == fold))
    chances = np.exp(logits)
    if targets.ndim == 2:
        chances /= 1 + chances
        scores, suggestions = np.abs(chances - targets).max(axis=1), chances > 0.5
    else:
        chances /= chances.sum(axis=1, keepdims=True)
        scores, suggestions = 1 - chances[np.arange(size), targets], chances.argmax(axis=1).astype(np.int32)
    differs = (suggestions != targets).reshape(size, -1).any(axis=1)
    scores *= dataset.labelled
    order, top = np.argsort(-scores), np.argsort(-chances, axis=1)[:, :8].astype(np.int32)
    return LabelReport(
        Likeliest(dataset.labels, top, np.take_along_axis(chances, top, 1)),
        scores,
        order[(differs & dataset.labelled)[order]],
        int((scores > 0.9).sum()),
        unlabelled[np.argsort(chances[unlabelled].max(axis=1))],
        suggestions,
    )
