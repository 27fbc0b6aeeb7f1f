"""One-against-the-rest support vector machines, by dual coordinate descent on the squared hinge loss.

Each step solves for one row's dual variables, so there is no learning rate, a few passes are enough,
and more rows can join later. Classes go in bands of up to 16 that share no state, one band to a thread.

A row is a set of sparse features and a dense block. A sparse feature's value is its scale times the row's.
The tables hold each weight already multiplied by its feature's scale, so that scoring only adds.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textclf.analysis.problem import Floats
from textclf.data.arrays import Indices
from textclf.linear.compiling import in_parallel, kernel, needs_compiling
from textclf.linear.lanes import WIDTHS, add_to_rows, prefetch, sum_rows
from textclf.text.ragged import Ragged

Singles = NDArray[np.float32]
CACHE_LINE = 64
DAMPING = (
    1.3  # Slightly short steps reach the same optimum, and leave less of the last rows' noise on the way.
)
THREADED_READS = 400_000  # The least work for which starting threads pays.


@dataclass(frozen=True)
class Matrix:
    features: Ragged
    row_scales: Singles
    sparse_squared_norms: Singles
    dense: Singles

    def arrays(self) -> tuple[Any, ...]:
        columns = np.arange(self.dense.shape[1], dtype=np.int32)
        return self.features.values, self.features.offsets, self.row_scales, self.dense, columns

    def reads(self, rows: Indices, bands: int) -> float:
        """About how many table rows a pass over these rows reads."""
        width: float = len(self.features.values) / max(len(self.features), 1) + self.dense.shape[1]
        return len(rows) * bands * width

    def threads_for(self, rows: Indices, bands: int, threads: int) -> int:
        return threads if self.reads(rows, bands) > THREADED_READS else 1


def in_bands(rows: int, classes: int) -> Singles:
    """Zeros, by band, row and lane. No row straddles two cache lines."""
    width = next((width for width in WIDTHS if width >= classes), WIDTHS[-1])
    bands = -(-classes // width)
    memory = np.zeros(bands * rows * width + CACHE_LINE, np.float32)
    start = -memory.ctypes.data % CACHE_LINE // memory.itemsize
    return memory[start : start + bands * rows * width].reshape(bands, rows, width)


def margins(tables: Singles, classes: int, matrix: Matrix, rows: Indices, threads: int = 1) -> Singles:
    bands, _, width = tables.shape
    scores, arrays = np.empty((len(rows), bands, width), np.float32), matrix.arrays()

    def score(band: int) -> None:
        _score(tables[band], arrays, rows, np.empty((2, width), np.float32), scores, band)

    in_parallel(score, range(bands), matrix.threads_for(rows, bands, threads))
    return np.ascontiguousarray(scores.reshape(len(rows), bands * width)[:, :classes])


def feature_sums(features: Ragged, values: Singles) -> Singles:
    """For each row, the sum of its features' values."""
    ones, no_block = np.ones(len(features), np.float32), np.empty((len(features), 0), np.float32)
    matrix = Matrix(features, ones, ones, no_block)
    return margins(values.reshape(1, -1, 1), 1, matrix, np.arange(len(features)))[:, 0]


class Solver:
    """Minimises, for each class, |w - start|² / 2 plus each row's cost * max(0, 1 - sign * margin)²."""

    def __init__(self, matrix: Matrix, squared_scales: Singles, costs: Floats) -> None:
        """`costs` has a row for each class: the cost of an error on a negative row, and on a positive one."""
        self._matrix, self._squared_scales = matrix, squared_scales
        squared_norms = matrix.sparse_squared_norms + np.einsum("ij,ij->i", matrix.dense, matrix.dense)
        self._curvatures = squared_norms * np.float32(DAMPING)
        self.classes, rows = len(costs), len(matrix.features)
        self.tables = in_bands(matrix.dense.shape[1] + len(squared_scales), self.classes)
        self._duals = in_bands(rows, self.classes)
        self._positives = np.zeros((len(self.tables), rows), np.uint16)  # A bit for each lane.
        self._ridges = (0.5 / costs).astype(np.float32)

    def start_from(self, column: int, weights: Floats) -> None:
        """Before any step: each class's weight on a dense column, in place of zero."""
        self.tables[:, column].flat[: self.classes] = weights

    def label(self, rows: Indices, classes: Indices) -> None:
        """Make each of these rows a positive of the class beside it."""
        bands, lanes = np.divmod(classes, self.tables.shape[2])
        np.add.at(self._positives, (bands, rows), (1 << lanes).astype(np.uint16))

    def visit(self, rows: Indices, threads: int) -> None:
        """One step for each row, in this order."""
        bands, _, width = self.tables.shape
        arrays = self._matrix.arrays()

        def descend(band: int) -> None:
            ridges, scratch = self._ridges[band * width :][:width], np.zeros((4, width), np.float32)
            state = self.tables[band], self._duals[band], self._positives[band], ridges
            _descend(state, arrays, self._squared_scales, self._curvatures, rows, scratch)

        in_parallel(descend, range(bands), self._matrix.threads_for(rows, bands, threads))


def is_compiled() -> bool:
    return not needs_compiling(_descend)


@kernel
def _score(table: Singles, matrix: Any, rows: Indices, scratch: Singles, scores: Singles, band: int) -> None:
    features, offsets, row_scales, dense, columns = matrix
    sparse_table, sparse_sum, dense_sum = table[len(columns) :], scratch[0], scratch[1]
    for place in range(len(rows)):
        row = rows[place]
        sum_rows(sparse_table, features[offsets[row] : offsets[row + 1]], None, sparse_sum)
        sum_rows(table, columns, dense[row], dense_sum)
        for lane in range(len(sparse_sum)):
            scores[place, band, lane] = sparse_sum[lane] * row_scales[row] + dense_sum[lane]


@kernel
def _descend(
    state: Any, matrix: Any, squared_scales: Singles, curvatures: Singles, rows: Indices, scratch: Singles
) -> None:
    table, duals, positives, ridges = state
    features, offsets, row_scales, dense, columns = matrix
    sparse_table = table[len(columns) :]
    sparse_sum, dense_sum, sparse_step, dense_step = scratch[0], scratch[1], scratch[2], scratch[3]
    for place in range(len(rows)):
        # Rows come in random order, and waiting for each to arrive from memory would take most of the time.
        row, following = rows[place], rows[min(place + 1, len(rows) - 1)]
        soon, later = rows[min(place + 2, len(rows) - 1)], rows[min(place + 4, len(rows) - 1)]
        for ahead in range(offsets[soon], min(offsets[soon + 1], offsets[soon] + 256), CACHE_LINE // 4):
            prefetch(features, ahead)
        prefetch(offsets, later)
        prefetch(duals, later)
        own = features[offsets[row] : offsets[row + 1]]
        sum_rows(sparse_table, own, None, sparse_sum)
        sum_rows(table, columns, dense[row], dense_sum)
        for feature in features[offsets[following] : offsets[following + 1]]:
            prefetch(sparse_table, np.int64(feature))
        moved = False
        for lane in range(len(ridges)):
            positive = (positives[row] >> lane) & 1
            sign, ridge, dual = np.float32(2 * positive - 1), ridges[lane, positive], duals[row, lane]
            shortfall = np.float32(1) - sign * (sparse_sum[lane] * row_scales[row] + dense_sum[lane])
            change = max(-dual, (shortfall - ridge * dual) / (curvatures[row] + ridge))
            duals[row, lane] = dual + change
            dense_step[lane] = sign * change
            sparse_step[lane] = sign * change * row_scales[row]
            moved |= change != 0
        if moved:
            add_to_rows(sparse_table, own, squared_scales, sparse_step)
            add_to_rows(table, columns, dense[row], dense_step)
