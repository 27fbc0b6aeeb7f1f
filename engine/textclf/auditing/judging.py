"""Ranking labels by how likely they are to be wrong."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from textclf.auditing.candidates import NONE
from textclf.auditing.folds import OutOfFold, predict_out_of_fold
from textclf.auditing.label_report import LabelReport, Likeliest
from textclf.auditing.noise import Noise, given_among
from textclf.auditing.watching import Progress, Watch
from textclf.auditing.words import Reading
from textclf.cancelling import Cancelled
from textclf.data import Dataset, Split, Splits
from textclf.data.arrays import Mask
from textclf.phrases import counted, listing
from textclf.training.cpu import usable_cores

LEAST_SUSPECT = 0.02
FEW_ROWS = 10  # Of a class.
SELDOM = 0.05  # Where a smaller share of rows has an empty set of labels, an empty set is never suggested.
FITTED_CELLS = 300_000  # Two numbers are fitted, so a sample of this size is plenty.
BLOCK_ROWS = 2**16


def judge_labels(
    dataset: Dataset,
    splits: Splits,
    *,
    seed: int = 0,
    threads: int = 0,
    reviewed: Mask | None = None,
    cancelled: Cancelled = None,
    progress: Progress | None = None,
    reading: Reading | None = None,
) -> LabelReport:
    """Learns from training and validation labels only. Rows that are `reviewed` are not ranked."""
    watch, taught = Watch(cancelled, progress), dataset.labelled & (splits.membership != Split.TEST)
    counts = dataset.label_counts(taught)
    known = np.array([count > 0 for count in counts.values()], bool)
    if known.sum() < (1 if dataset.targets.ndim == 2 else 2):
        return _nothing_learned(dataset, [*compress(dataset.labels, known)])
    learned, foreign = _with_classes(dataset, known)
    reading = reading or Reading(dataset.texts)
    predicted = predict_out_of_fold(learned, reading, taught, seed, threads or usable_cores(), watch)
    watch.tell("Ranking the labels", 0.95)
    judged = dataset.labelled & ~foreign & ~predicted.unlearned
    noise = _fit_noise(learned, predicted, judged & taught)
    notices = tuple(_notices(dataset, counts, judged))
    report = _report(learned, predicted, noise, judged if reviewed is None else judged & ~reviewed, watch)
    needs_a_label = dataset.targets.ndim == 1 or dataset.targets[taught].any(axis=1).mean() > 1 - SELDOM
    return replace(report, dataset=dataset, notices=notices, needs_a_label=bool(needs_a_label))


def _with_classes(dataset: Dataset, known: Mask) -> tuple[Dataset, Mask]:
    """The data with only these classes, and the rows that had another: a test split may not add one."""
    targets = dataset.targets
    if known.all():
        return dataset, np.zeros(len(dataset), bool)
    if targets.ndim == 2:
        foreign, targets = np.asarray(targets[:, ~known].any(axis=1)), targets[:, known]
    else:
        foreign = dataset.labelled & ~known[targets]
        targets = np.where(dataset.labelled & ~foreign, np.cumsum(known)[targets] - 1, NONE)
    return replace(dataset, labels=tuple(compress(dataset.labels, known)), targets=targets), foreign


def _fit_noise(dataset: Dataset, predicted: OutOfFold, fair: Mask) -> Noise:
    rows = np.flatnonzero(fair)
    rows = rows[np.argsort(dataset.hashes[rows])[: FITTED_CELLS // predicted.candidates.likeliest]]
    return Noise.fit(predicted.candidates.take(rows), dataset.targets[rows], predicted.shares)


def _report(dataset: Dataset, predicted: OutOfFold, noise: Noise, judged: Mask, watch: Watch) -> LabelReport:
    multilabel, classes = dataset.targets.ndim == 2, predicted.candidates.classes.copy()
    chances = np.zeros(classes.shape, np.float32)
    doubts = np.zeros_like(chances) if multilabel else None
    scores, disputed = np.zeros(len(dataset), np.float32), np.zeros(len(dataset), bool)
    for start in range(0, len(dataset), BLOCK_ROWS):
        watch.check()
        rows = slice(start, start + BLOCK_ROWS)
        candidates, targets = predicted.candidates.take(rows), dataset.targets[rows]
        verdict = noise.judge(candidates, targets)
        order = np.argsort(np.where(candidates.classes == NONE, 1, -verdict.probabilities), 1, kind="stable")
        classes[rows] = np.take_along_axis(candidates.classes, order, 1)
        chances[rows] = np.take_along_axis(verdict.probabilities, order, 1)
        given = np.take_along_axis(given_among(candidates, targets), order, 1)
        scores[rows] = verdict.scores * judged[rows]
        if doubts is None:
            disputed[rows] = ~given[:, 0]
        else:
            doubts[rows] = np.take_along_axis(verdict.doubts, order, 1)
            disputed[rows] = ((chances[rows] >= 0.5) != given).any(axis=1)

    ranked, unlabelled = np.flatnonzero(judged), np.flatnonzero(~dataset.labelled)
    ranked = ranked[np.argsort(-scores[ranked], kind="stable")]
    suspects = ranked[(disputed & (scores >= LEAST_SUSPECT))[ranked]]
    open_chances = chances[unlabelled]
    certainty = np.abs(open_chances - 0.5).min(1) if multilabel else open_chances[:, 0] - open_chances[:, 1]
    return LabelReport(
        dataset,
        Likeliest(dataset.labels, classes, chances),
        scores,
        ranked,
        suspects,
        likely_wrong=round(scores[suspects].sum(dtype=float)),
        uncertain=unlabelled[np.argsort(certainty, kind="stable")],
        doubts=doubts,
    )


def _nothing_learned(dataset: Dataset, classes: list[str]) -> LabelReport:
    cause = f"every training row is labelled {listing(classes)}" if classes else "no training row has one"
    zeros, no_rows = np.zeros((len(dataset), 1), np.float32), np.empty(0, np.int64)
    return LabelReport(
        dataset,
        Likeliest(dataset.labels, np.full(zeros.shape, NONE, np.int32), zeros),
        scores=zeros[:, 0],
        ranked=no_rows,
        suspects=no_rows,
        likely_wrong=0,
        uncertain=np.flatnonzero(~dataset.labelled),
        notices=(f"Labels cannot be judged or suggested: {cause}.",),
    )


def _notices(dataset: Dataset, counts: dict[str, int], judged: Mask) -> Iterator[str]:
    if (passed_over := dataset.labelled & ~judged).any():
        theirs = [name for name, count in dataset.label_counts(passed_over).items() if count]
        names = listing(sorted(theirs, key=counts.__getitem__), "or", most=5)
        yield (
            f"{counted(int(passed_over.sum()), 'row')} labelled {names} cannot be judged: no other training "
            "text or group has the same class. Check that it is not a misspelling."
        )
    if few := [name for name, count in counts.items() if 1 < count < FEW_ROWS]:
        yield f"Under {FEW_ROWS} training rows for {listing(few, most=5)}: right labels there may look wrong."
