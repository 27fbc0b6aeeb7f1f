"""Logistic regression that expects some wrong labels, by stochastic gradient descent.

A row pulls on the weights in proportion to the chance that its label is right, so wrong labels teach little.
A few passes at a falling rate stop well short of fitting them. Tables are laid out as in linear/solver.py.
"""

from collections.abc import Sequence
from math import exp
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textclf.data.arrays import Indices
from textclf.linear.compiling import kernel, needs_compiling
from textclf.linear.lanes import add_to_rows, prefetch, sum_rows
from textclf.linear.solver import Matrix, Singles, in_bands, margins

EXPECTED_NOISE = 0.1
BIAS_RATE = 0.02  # Of the weights' rate, since every row moves the bias.
BAYES_WEIGHT = 0.25  # Of its log-odds, beside the regression's logits.
BAYES_SMOOTHING = 0.7
LEAST_STEP = 1e-3  # A band of classes that would move less is not written to.


class Regression:
    def __init__(self, matrix: Matrix, squared_scales: Singles, shares: Singles, multilabel: bool) -> None:
        """It starts by answering with `shares`: those of the rows that have each label."""
        self._matrix, self._squared_scales, self._multilabel = matrix, squared_scales, multilabel
        self._tables = in_bands(1 + len(squared_scales), len(shares))
        self._priors = prior_logits(shares, multilabel)
        # The chance of getting each label by mistake: less for a rare one, or it would never be learned.
        even = 1 if multilabel else 1 / (len(shares) - 1)
        self._strays = EXPECTED_NOISE * np.minimum(shares / (1 - shares), np.float32(even))

    def learn(self, rows: Indices, rates: Singles, labels: tuple[NDArray[np.int32], Indices]) -> None:
        """A step for each row, at the rate beside it. `labels` are all rows', with their offsets."""
        bands, _, width = self._tables.shape
        model = self._tables, self._priors, self._strays, self._squared_scales, self._multilabel
        scratch = np.zeros(bands * width, np.float32), np.zeros(bands * width, np.bool_)
        _learn(model, self._matrix.arrays(), labels, rows, rates, scratch)

    def add_naive_bayes(self, members: Sequence[Indices]) -> None:
        """After the last step, from each class's rows. It knows which classes a rare word merely touches."""
        scales, width = np.sqrt(self._squared_scales), self._tables.shape[2]
        features, offsets, row_scales, _, _ = self._matrix.arrays()
        learned = sum(map(len, members))
        for label, rows in enumerate(members):
            sums = np.zeros_like(scales)
            _add_up(features, offsets, row_scales, rows, sums)
            seen = np.flatnonzero(sums > 0)
            odds = np.log1p(sums[seen] * scales[seen] * (learned / max(len(rows), 1) / BAYES_SMOOTHING))
            self._tables[label // width, seen + 1, label % width] += BAYES_WEIGHT * odds * scales[seen]

    def evidence(self, rows: Indices) -> Singles:
        """What each text adds to the prior logits."""
        return margins(self._tables, len(self._priors), self._matrix, rows)


def prior_logits(shares: Singles, multilabel: bool) -> Singles:
    return np.log(shares / (1 - shares) if multilabel else shares)


def is_compiled() -> bool:
    return not needs_compiling(_learn)


@kernel
def _add_up(features: Any, offsets: Indices, row_scales: Singles, rows: Indices, sums: Singles) -> None:
    for place in range(len(rows)):
        row, soon = rows[place], rows[min(place + 2, len(rows) - 1)]
        for ahead in range(offsets[soon], min(offsets[soon + 1], offsets[soon] + 256), 16):
            prefetch(features, ahead)
        scale = row_scales[row]
        for feature in features[offsets[row] : offsets[row + 1]]:
            sums[np.uint32(feature)] += scale


@kernel
def _learn(model: Any, matrix: Any, labels: Any, rows: Indices, rates: Singles, scratch: Any) -> None:
    (tables, priors, strays, squared_scales, multilabel), (steps, given) = model, scratch
    (features, offsets, row_scales, dense, _), (classes, bounds) = matrix, labels
    count, width = len(priors), tables.shape[2]
    last = len(rows) - 1
    for place in range(len(rows)):
        # Rows come in random order. Each is fetched in stages: its place, its features, then their weights.
        row, following = rows[place], rows[min(place + 1, last)]
        soon, later = rows[min(place + 2, last)], rows[min(place + 4, last)]
        prefetch(offsets, later)
        prefetch(bounds, later)
        prefetch(row_scales, later)
        prefetch(dense, later)
        prefetch(classes, bounds[soon])
        for ahead in range(offsets[soon], min(offsets[soon + 1], offsets[soon] + 256), 16):
            prefetch(features, ahead)
        own, scale, constant = features[offsets[row] : offsets[row + 1]], row_scales[row], dense[row, 0]
        highest = np.float32(-np.inf)
        for band in range(len(tables)):
            first = band * width
            sum_rows(tables[band, 1:], own, None, steps[first:])
            for label in range(first, min(first + width, count)):
                logit = steps[label] * scale + tables[band, 0, label - first] * constant + priors[label]
                steps[label], highest = logit, max(highest, logit)
        if len(tables) == 1:
            for feature in features[offsets[following] : offsets[following + 1]]:
                prefetch(tables[0], np.int64(feature) + 1)

        if multilabel:
            for at in range(bounds[row], bounds[row + 1]):
                given[classes[at]] = True
            for label in range(count):
                chance = 1 / (1 + exp(-steps[label]))
                kept, stray = chance * (1 - EXPECTED_NOISE), (1 - chance) * strays[label]
                if given[label]:
                    steps[label] = kept / (kept + stray) - chance
                else:
                    steps[label] = chance * EXPECTED_NOISE / (1 - kept - stray) - chance
                given[label] = False
            rate = rates[place]
        else:
            total, answer = np.float32(0), classes[bounds[row]]
            for label in range(count):
                steps[label] = -exp(steps[label] - highest)
                total -= steps[label]
            chance = -steps[answer] / total
            kept = chance * (1 - EXPECTED_NOISE)
            steps[answer] += total
            rate = rates[place] / total * kept / (kept + (1 - chance) * strays[answer])

        for band in range(len(tables)):
            first, largest = band * width, 0.0
            for label in range(first, min(first + width, count)):
                step = steps[label] * rate
                tables[band, 0, label - first] += step * BIAS_RATE / constant
                steps[label], largest = step * scale, max(largest, abs(step))
            if largest > LEAST_STEP:
                add_to_rows(tables[band, 1:], own, squared_scales, steps[first:])
