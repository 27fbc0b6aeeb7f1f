"""Paired tests of two runs' answers. They are checked against SciPy's, which are slow to import."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from textclf.analysis.problem import Floats
from textclf.comparing.label_sets import Cells, f1s, macro_f1

SHUFFLES = 4999
SHUFFLES_AT_ONCE = 250
MOST_SHUFFLED_CELLS = 4000  # Beyond this so many rows differ that the normal curve is as good.


class Estimate(NamedTuple):
    """Of the second run's score less the first's."""

    difference: float
    centre: float  # Of its interval.
    error: float  # Standard error.
    p: float  # Two-sided.

    def interval(self, level: float) -> tuple[float, float]:
        reach = NormalDist().inv_cdf((1 + level) / 2) * self.error
        return max(self.centre - reach, -1), min(self.centre + reach, 1)


def accuracy_gap(fixed: int, broken: int, rows: int) -> Estimate:
    """McNemar's exact test, and Bonett and Price's interval, which holds up when few rows differ."""
    gained, lost = (fixed + 1) / (rows + 2), (broken + 1) / (rows + 2)
    error = math.sqrt((gained + lost - (gained - lost) ** 2) / (rows + 2))
    return Estimate((fixed - broken) / rows, gained - lost, error, _sign_test(fixed, broken))


def macro_f1_gap(cells: Cells) -> Estimate:
    """A permutation test that swaps the two answers within rows, and the jackknife's error."""
    (first, first_without), (second, second_without) = _left_out(cells, 1), _left_out(cells, 2)
    difference, gaps, rows = second - first, second_without - first_without, cells.rows.sum()
    error = math.sqrt(
        (rows - 1) * np.average((gaps - np.average(gaps, weights=cells.rows)) ** 2, weights=cells.rows)
    )
    differing = np.flatnonzero(cells.present[1] != cells.present[2])
    if not len(differing):
        p = 1.0
    elif len(differing) <= MOST_SHUFFLED_CELLS:
        p = (1 + int((np.abs(_shuffled_gaps(cells, differing)) >= abs(difference) - 1e-12).sum())) / (
            1 + SHUFFLES
        )
    else:
        p = math.erfc(abs(difference) / max(error, 1e-12) / math.sqrt(2))
    return Estimate(difference, difference, error, p)


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected so that, at any level, the chance of even one false finding among them is within it."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(p), 1) for p in corrected[np.argsort(order)]]


def _sign_test(wins: int, losses: int) -> float:
    count, fewer = wins + losses, min(wins, losses)
    ks = np.arange(1, fewer + 1)
    log_ways = np.cumulative_sum(np.log((count - ks + 1) / ks), include_initial=True)
    return min(2 * float(np.exp(log_ways - count * math.log(2)).sum()), 1) if wins != losses else 1


def _left_out(cells: Cells, column: int) -> tuple[float, Floats]:
    """A column's macro-F1, and for each pattern what it would be without one row of that pattern."""
    top, bottom = cells.f1_parts(column)
    tops, bottoms = cells.total(top), cells.total(bottom)
    whole, less = f1s(tops, bottoms), bottoms[cells.classes] - bottom
    change = f1s(tops[cells.classes] - top, less) - whole[cells.classes]
    sums = whole.sum() + np.bincount(cells.patterns, change, len(cells.rows))
    counts = (bottoms > 0).sum() - np.bincount(cells.patterns, (less == 0) & (bottom > 0), len(cells.rows))
    return float(macro_f1(tops, bottoms)), sums / np.maximum(counts, 1)


def _shuffled_gaps(cells: Cells, differing: np.ndarray) -> Floats:
    """Only how many rows of each pattern are swapped matters, so the cost does not grow with the rows."""
    differing = differing[np.argsort(cells.classes[differing], kind="stable")]
    classes, starts = np.unique(cells.classes[differing], return_index=True)
    patterns, pattern_of = np.unique(cells.patterns[differing], return_inverse=True)
    first, second = cells.f1_parts(1), cells.f1_parts(2)
    totals = np.array([[cells.total(part) for part in parts] for parts in (first, second)])[..., None]
    moves = (np.array(second) - np.array(first))[:, differing, None].astype(np.float32)
    random, gaps = np.random.default_rng(0), []
    for done in range(0, SHUFFLES, SHUFFLES_AT_ONCE):
        swapped = _coin_tosses(random, cells.rows[patterns], min(SHUFFLES_AT_ONCE, SHUFFLES - done))
        moved = np.zeros((2, cells.class_count, swapped.shape[1]))
        moved[:, classes] = np.add.reduceat(moves * swapped[pattern_of], starts, axis=1)
        gaps.append(macro_f1(*(totals[1] - moved)) - macro_f1(*(totals[0] + moved)))
    return np.concatenate(gaps)


def _coin_tosses(random: np.random.Generator, coins: np.ndarray, times: int) -> Floats:
    """The heads among each number of coins. Counting random bits is far quicker than the binomial."""
    bits = random.integers(0, 2**32, (len(coins), times), np.uint32)
    heads = np.bitwise_count(bits >> (32 - np.minimum(coins, 32)).astype(np.uint32)[:, None]).astype(
        np.float32
    )
    many = coins > 32
    heads[many] = random.binomial(coins[many, None], 0.5, (many.sum(), times))
    return np.asarray(heads)
