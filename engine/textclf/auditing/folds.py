"""Predicting every row with a model that saw neither it, its copies, its group, nor any test label."""

from dataclasses import dataclass
from itertools import count
from math import ceil
from threading import Event

import numpy as np

from textclf.auditing.candidates import Candidates
from textclf.auditing.regression import Regression, is_compiled, prior_logits
from textclf.auditing.watching import Watch
from textclf.auditing.words import Reading
from textclf.data import Dataset
from textclf.data.arrays import Indices, Mask
from textclf.data.sampling import draw, label_pairs, rarest_label
from textclf.data.splits import split_units
from textclf.linear.compiling import in_parallel
from textclf.linear.lanes import WIDTHS
from textclf.linear.memory import using_up
from textclf.linear.solver import Singles
from textclf.linear.vocabulary import Found, Vocabulary
from textclf.linear.weighting import Weighting, members_of, rows_with
from textclf.linear.words import Words
from textclf.text.ragged import Ragged

FEWEST_FOLDS, MOST_FOLDS = 3, 10
ENOUGH_FOLDS = 5  # More than these gain less than a third epoch does.
EPOCHS = 3
RATE = 1.5
HURRIED_RATE = 3.0  # For fewer epochs.
MULTILABEL_RATE = 4.0
LONGEST_PIECE = 5
MOST_FEATURES = 2**19
MOST_WEIGHTS = 2**27  # Features times classes, in all the folds that are at work at once.
AFFORDABLE_READS = 8.4e8  # Of table rows. Larger data gets fewer folds and epochs.
STEP_READS = 2e7  # Between reports: a small part of a second.
STEP_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class OutOfFold:
    candidates: Candidates
    shares: Singles  # Of the taught rows, those with each label.
    unlearned: Mask  # Rows with a label that their model had no row of.


def predict_out_of_fold(
    dataset: Dataset, reading: Reading, taught: Mask, seed: int, threads: int, watch: Watch
) -> OutOfFold:
    watch.tell("Reading the texts" if is_compiled() else "Compiling, on the first run only", 0)
    classes, multilabel = len(dataset.labels), dataset.targets.ndim == 2
    found, vocabulary = _find_features(reading.words(threads, watch), classes, threads, watch)
    everywhere = rows_with(found.features, np.arange(len(dataset)), len(vocabulary.keys))
    bands = ceil(classes / WIDTHS[-1])
    row_reads = (len(found.features.values) / len(dataset) + 1) * bands
    # Many classes leave few rows for each, which need the passes more.
    affordable = int(AFFORDABLE_READS * bands**0.25 / (row_reads * taught.sum()))
    folds, epochs = plan(affordable)
    rate = MULTILABEL_RATE if multilabel else RATE if epochs == EPOCHS else HURRIED_RATE
    ranks = draw(dataset.hashes, f"folds {seed}")
    fold_of = assign_folds(dataset, taught, folds, seed)

    all_rows, all_labels = label_pairs(dataset.targets)
    rows, labels = all_rows[taught[all_rows]], all_labels[taught[all_rows]]
    by_row = Ragged.from_lengths(labels.astype(np.int32), np.bincount(rows, minlength=len(dataset)))
    counts = np.bincount(fold_of[rows] * classes + labels, minlength=(folds + 1) * classes).reshape(
        -1, classes
    )
    unlearned = np.zeros(len(dataset), bool)
    unlearned[all_rows[(counts == counts.sum(axis=0))[fold_of[all_rows], all_labels]]] = True
    shares = ((counts.sum(axis=0) + 0.5) / (taught.sum() + 1)).astype(np.float32)
    candidates, priors = Candidates.blank(len(dataset), classes, multilabel), prior_logits(shares, multilabel)
    steps, steps_done = ceil(row_reads * taught.sum() * epochs / STEP_READS), count()

    given_up = Event()

    def predict(fold: int) -> None:
        watch.check()
        learned, held_out = np.flatnonzero(taught & (fold_of != fold)), np.flatnonzero(fold_of == fold)
        outside = fold_of[rows] != fold
        members = members_of(rows[outside], labels[outside], classes)
        weighting = Weighting.fit(vocabulary, found.features, learned, members, 1, everywhere)
        model = Regression(weighting.matrix(found), weighting.squared_scales, shares, multilabel)
        learned, random = learned[np.argsort(ranks[learned])], np.random.default_rng([seed, fold])
        order = np.concatenate([random.permutation(learned) for _ in range(epochs)])
        rates = np.linspace(rate, 0, len(order), False, dtype=np.float32)
        for part in zip(np.array_split(order, steps), np.array_split(rates, steps), strict=True):
            if given_up.is_set():
                return
            watch.tell("Judging the labels", 0.1 + 0.85 * next(steps_done) / ((folds + 1) * steps))
            model.learn(*part, (by_row.values, by_row.offsets))
        if not multilabel:
            model.add_naive_bayes(members)
        for block in np.array_split(held_out, len(held_out) * classes // STEP_CELLS + 1):
            watch.check()
            candidates.fill(block, model.evidence(block), priors, dataset.targets[block])

    room = max(1, 2 * MOST_WEIGHTS // (max(len(vocabulary.keys), 1) * classes))
    in_parallel(predict, np.unique(fold_of).tolist(), min(threads, room), given_up)
    return OutOfFold(candidates, shares, unlearned)


def plan(passes: int) -> tuple[int, int]:
    """Folds and epochs for about this many passes over the rows. The second epoch is the last to go."""
    epochs = EPOCHS if passes >= ENOUGH_FOLDS * EPOCHS else 2 if passes >= 2 else 1
    return min(max(passes // epochs, FEWEST_FOLDS), MOST_FOLDS), epochs


def assign_folds(dataset: Dataset, taught: Mask, folds: int, seed: int) -> Indices:
    """Each class's units (copies of a text, or a group) are dealt out in turn. Only taught labels have a say.

    Units with no taught row make one more fold, whose model therefore learns from every taught row.
    """
    keys, unit_of = split_units(dataset.hashes, dataset.groups)
    rows, labels = label_pairs(dataset.targets)
    strata = rarest_label(unit_of[rows[taught[rows]]], labels[taught[rows]], len(keys))
    dealt = np.flatnonzero(np.bincount(unit_of, taught))
    fold_of = np.full(len(keys), folds)
    fold_of[dealt[np.lexsort((draw(keys[dealt], f"folds {seed}"), strata[dealt]))]] = (
        np.arange(len(dealt)) % folds
    )
    return fold_of[unit_of]


def _find_features(blocks: list[Words], classes: int, threads: int, watch: Watch) -> tuple[Found, Vocabulary]:
    watch.tell("Finding n-grams", 0.03)
    most = min(MOST_FEATURES, MOST_WEIGHTS // classes)
    vocabulary = Vocabulary.fit(blocks, most, LONGEST_PIECE)
    return Found.join(using_up(watch.checking(vocabulary.find), blocks, threads)), vocabulary
