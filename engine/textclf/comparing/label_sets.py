"""A row's labels as one number, so that rows of any task are paired, compared and counted alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from textclf.analysis.problem import Floats, Targets
from textclf.data.arrays import Indices, ranges


class LabelSets:
    """Numbers each set of classes that it is shown. With one label a row, the sets have one member."""

    def __init__(self, classes: list[str], multilabel: bool) -> None:
        self.classes, self.multilabel = classes, multilabel
        self._codes: dict[tuple[int, ...], int] = {}

    def encode(self, targets: Targets, places: Sequence[int]) -> Indices:
        """`places` says which of our classes each of the targets' own is."""
        self.__dict__.pop("_table", None)
        if targets.ndim == 1:
            sets, inverse = [(place,) for place in places], targets
        else:
            packed = np.ascontiguousarray(np.packbits(targets, axis=1))
            _, firsts, inverse = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
            own = np.array(places)[: targets.shape[1]]
            sets = [tuple(sorted(set(own[targets[row]].tolist()))) for row in firsts]
        codes: Indices = np.array([self._codes.setdefault(each, len(self._codes)) for each in sets], np.int64)
        return codes[inverse]

    def name(self, code: int) -> str | list[str]:
        members, bounds = self._table
        names = [self.classes[member] for member in members[bounds[code] : bounds[code + 1]]]
        return names if self.multilabel else names[0]

    def cells(self, *columns: Indices) -> "Cells":
        """Rows with the same codes in every column become one pattern, which leaves little to resample."""
        pattern_of = columns[0]
        for column in columns[1:]:
            _, firsts, pattern_of = np.unique(pattern_of * len(self._codes) + column, True, True)
        keys = [self._keys(column[firsts]) for column in columns]
        cells, cell_of = np.unique(np.concatenate(keys), return_inverse=True)
        present = np.zeros((len(columns), len(cells)), np.int64)
        present[np.repeat(np.arange(len(keys)), [len(each) for each in keys]), cell_of] = 1
        patterns, classes = np.divmod(cells, len(self.classes))
        return Cells(np.bincount(pattern_of), patterns, classes, present, len(self.classes))

    def _keys(self, codes: Indices) -> Indices:
        """A number for each pair of a position in `codes` and a class in that code's set."""
        members, bounds = self._table
        sizes = bounds[codes + 1] - bounds[codes]
        places = ranges(bounds[codes], sizes)
        keys: Indices = np.repeat(np.arange(len(codes)), sizes) * len(self.classes) + members[places]
        return keys

    @cached_property
    def _table(self) -> tuple[Indices, Indices]:
        return np.fromiter(chain(*self._codes), np.int64), np.cumsum([0, *map(len, self._codes)])


@dataclass(frozen=True, eq=False)
class Cells:
    """Each class that comes up in a pattern of rows, and which columns have it. Column 0 is the truth."""

    rows: Indices  # For each pattern, how many rows have it.
    patterns: Indices  # This and the next two are by cell.
    classes: Indices
    present: Indices  # 1 or 0, with a row for each column.
    class_count: int

    def total(self, values: Indices) -> Floats:
        """For each class, the sum over rows of a value that is given by cell."""
        return np.bincount(self.classes, values * self.rows[self.patterns], self.class_count).astype(float)

    def f1_parts(self, column: int) -> tuple[Indices, Indices]:
        """By cell, what it adds to the top and to the bottom of its class's F1."""
        truth, given = self.present[0], self.present[column]
        return 2 * truth * given, truth + given


def f1s(tops: Floats, bottoms: Floats) -> Floats:
    """0 for a class that was neither present nor given."""
    return np.asarray(tops / np.maximum(bottoms, 1))


def macro_f1(tops: Floats, bottoms: Floats) -> Floats:
    """Over the first axis, and as a run's own scores have it: without classes that never came up."""
    return np.asarray(f1s(tops, bottoms).sum(axis=0) / np.maximum((bottoms > 0).sum(axis=0), 1))
