"""What is to be learned: the task and its classes, and how a model's raw scores are read."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from textclf.analysis.scores import Record
from textclf.data import Dataset, Task, match_labels
from textclf.data.arrays import Indices, Mask
from textclf.errors import DataError, SettingsError
from textclf.phrases import listing

Floats = NDArray[np.floating[Any]]
Targets = NDArray[Any]  # Class indices (N,), or booleans (N, C) for multi-label.
ABSTAINS = -1  # In place of a class index, where no label reaches its threshold.
MOST_WEIGHT = 50  # A label with a row or two must not swamp every step that it appears in.
MAJORITY_SAMPLE_ROWS = 5000
_POSITIVE_NAMES = ("1", "true", "yes", "positive", "pos", "spam")


@dataclass(frozen=True)
class Truth:
    labels: list[str]  # The model's, then any that it never saw.
    targets: Targets


class Problem(Record):
    task: Task
    labels: list[str]
    positive: str | None  # A binary model has one output, and it speaks for this class.
    majority: list[str]  # The most common answer in training.

    @classmethod
    def of(cls, dataset: Dataset, train_rows: Indices, positive: str | None = None) -> Self:
        """Only the training rows decide, so that a test split cannot change the model."""
        counts = {label: count for label, count in dataset.label_counts(train_rows).items() if count}
        multilabel = dataset.task == "multilabel"
        if not counts:
            raise DataError(
                "No labels", f"{dataset.name} has no labelled training rows", "Choose with --label."
            )
        if len(counts) == 1 and not multilabel:
            cause = f"every training row is labelled {listing(list(counts))}"
            raise DataError("Only one class", cause, "Training needs at least two; check the label column.")
        task: Task = "multilabel" if multilabel else "binary" if len(counts) == 2 else "multiclass"
        if positive is not None and task != "binary":
            raise SettingsError(
                "No positive class", f"this task is {task}", "Leave out the positive setting."
            )
        if multilabel:
            sample = train_rows[np.argsort(dataset.hashes[train_rows])[:MAJORITY_SAMPLE_ROWS]]
            [(commonest, _)] = Counter(map(bytes, dataset.targets[sample])).most_common(1)
            majority = list(compress(dataset.labels, commonest))
        else:
            majority = [max(counts, key=counts.__getitem__)]
        positive = _positive_class(counts, positive) if task == "binary" else None
        return cls(task=task, labels=list(counts), positive=positive, majority=majority)

    @property
    def outputs(self) -> int:
        return 1 if self.task == "binary" else len(self.labels)

    def truth(self, dataset: Dataset, rows: Indices) -> Truth:
        """Some rows' labels in the model's terms."""
        present = [index for index, count in enumerate(dataset.label_counts(rows).values()) if count]
        labels, places = list(self.labels), np.zeros(len(dataset.labels), np.int64)
        for index, place in zip(
            present, match_labels([dataset.labels[i] for i in present], labels), strict=True
        ):
            places[index] = place if place >= 0 else len(labels)
            if place < 0:
                labels.append(dataset.labels[index])
        given = dataset.targets[rows]
        if self.task != "multilabel":
            if given.ndim == 2:
                cause = f"{dataset.name} is multi-label, and the model gives one label a row"
                raise DataError("Another task", cause, "Choose one label column with --label.")
            return Truth(labels, places[given])
        targets = np.zeros((len(rows), len(labels)), bool)
        row, column = np.nonzero(given) if given.ndim == 2 else (np.arange(len(rows)), given)
        targets[row, places[column]] = True
        return Truth(labels, targets)

    def output_targets(self, targets: Targets) -> Targets:
        """Training targets by output: for a binary task, one column that is true for the positive class."""
        return targets if self.positive is None else (targets == self.labels.index(self.positive))[:, None]

    def class_weights(self, targets: Targets) -> Floats:
        """For each output, the weight on its rows that makes a rare class count as much as a common one."""
        targets = self.output_targets(targets)
        if self.task == "multiclass":
            weights = len(targets) / (self.outputs * np.bincount(targets))
        else:
            weights = np.maximum((~targets).sum(axis=0), 1) / targets.sum(axis=0)
        return np.asarray(weights.clip(max=MOST_WEIGHT))

    def names(self, answers: Targets) -> list[Any]:
        """Each row's label, or list of labels. None where the model abstains."""
        labels = np.array([*self.labels, None], dtype=object)
        if answers.ndim == 1:
            return list(labels[answers])
        return [labels[:-1][row].tolist() for row in answers]

    def class_scores(self, logits: Floats) -> Floats:
        """A score for every class, which for a binary task is one more than the model gives."""
        logits = logits.astype(np.float64)
        if self.task != "binary":
            return logits
        scores: Floats = logits * np.array([label == self.positive for label in self.labels])
        return scores

    def loss(self, logits: Floats, targets: Targets) -> float:
        """Mean cross-entropy, unweighted and uncalibrated, over the labels that the model knows."""
        scores = self.class_scores(logits)
        if self.task == "multilabel":
            return float(np.mean(_softplus(scores) - scores * targets[:, : self.outputs]))
        known = np.flatnonzero(targets < len(self.labels))
        return float(-log_softmax(scores)[known, targets[known]].sum() / max(len(known), 1))

    def accuracy(self, logits: Floats, targets: Targets) -> float:
        """Before any calibration or threshold: the running figure during training."""
        if self.task == "multilabel":
            return float(((logits > 0) == targets).all(axis=1).mean())
        return float((self.class_scores(logits).argmax(axis=1) == targets).mean())


def has_label(targets: Targets, label: int) -> Mask:
    """Of truth or of answers, for any task. Answers have no column for a label that the model never saw."""
    if targets.ndim == 1:
        return np.equal(targets, label)
    return targets[:, label] if label < targets.shape[1] else np.zeros(len(targets), bool)


def place_of_label(name: str, labels: list[str]) -> int:
    """A name as a user typed it."""
    [place] = [labels.index(name)] if name in labels else match_labels([name], labels)
    if place < 0:
        raise SettingsError("No such label", repr(name), f"Choose {listing(labels, 'or')}.")
    return place


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    result: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return result


def _softplus(scores: Floats) -> Floats:
    """As np.logaddexp(0, scores), which is not vectorised."""
    result: Floats = np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores)))
    return result


def _positive_class(counts: dict[str, int], chosen: str | None) -> str:
    labels = list(counts)
    if chosen is not None:
        [place] = match_labels([chosen], labels)
        if place < 0:
            raise SettingsError("No such class", f"positive={chosen}", f"Choose {listing(labels, 'or')}.")
        return labels[place]
    named = [label for label in labels if label.casefold() in _POSITIVE_NAMES]
    return named[0] if len(named) == 1 else min(reversed(labels), key=counts.__getitem__)
