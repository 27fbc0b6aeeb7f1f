"""Between a caller's own labels, of any type and form, and the engine's numbered classes.

Unlike labels in a file, these are never respelled or merged: 1 stays an int, and "Yes" is not "yes".
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from textclf.analysis.problem import Targets
from textclf.data.label_cells import are_indicator_vectors
from textclf.data.memory import COLLECTIONS, as_list, is_missing
from textclf.data.spelling import label_key
from textclf.errors import DataError


@dataclass(frozen=True)
class LabelCoding:
    classes: NDArray[Any]
    flag_type: np.dtype[Any] | None = None  # Set where labels came as a matrix of 0s and 1s.
    sparse_type: Callable[[Any], Any] | None = None

    @classmethod
    def of(cls, labels: Any) -> tuple[Self, Targets]:
        """Also gives the targets: class indices with -1 for no label, or a boolean matrix."""
        if (flags := _as_flags(labels)) is not None:
            classes = np.asarray(getattr(labels, "columns", range(flags.shape[1])))
            return cls(classes, flags.dtype, type(labels) if hasattr(labels, "toarray") else None), flags != 0
        values = as_list(labels, "labels")
        several = any(issubclass(kind, COLLECTIONS) for kind in set(map(type, values)))
        rows = [_as_collection(value) for value in values] if several else [values]
        distinct = _in_order(value for value in dict.fromkeys(chain(*rows)) if not is_missing(value))
        index_of = {value: index for index, value in enumerate(distinct)}
        targets = np.array([index_of.get(value, -1) for value in chain(*rows)], np.int32)
        if several:
            owners, matrix = (
                np.repeat(range(len(rows)), [*map(len, rows)]),
                np.zeros((len(rows), len(distinct)), bool),
            )
            matrix[owners[targets >= 0], targets[targets >= 0]] = True
            targets = matrix
        return cls(_as_array(distinct, None if several else getattr(labels, "dtype", None))), targets

    @property
    def names(self) -> tuple[str, ...]:
        """What the engine calls the classes. Any that it would take for one label are numbered."""
        names = tuple(map(str, self.classes.tolist()))
        if len(set(map(label_key, names))) == len(names):
            return names
        return tuple(f"{name} #{index}" for index, name in enumerate(names))

    def decode(self, answers: Targets) -> Any:
        if answers.ndim == 1:
            return self.classes[answers]
        if self.flag_type is None:
            return [self.classes[row].tolist() for row in answers]
        flags = answers.astype(self.flag_type)
        return self.sparse_type(flags) if self.sparse_type else flags


def _as_flags(labels: Any) -> NDArray[Any] | None:
    shape: tuple[int, ...] = getattr(labels, "shape", ())
    if len(shape) == 2 and shape[1] > 1:
        matrix = labels.toarray() if hasattr(labels, "toarray") else np.asarray(labels)
        if matrix.dtype.kind not in "biuf":
            return None
        if not ((matrix == 0) | (matrix == 1)).all():
            cause = "a matrix of labels holds values other than 0 and 1"
            raise DataError("Cannot read the labels", cause, "Give each row a list of its labels.")
        return matrix
    if isinstance(labels, list | tuple) and all(isinstance(row, list | tuple | np.ndarray) for row in labels):
        rows = set(map(tuple, labels))
        numeric = all(isinstance(item, int | float | np.number | np.bool_) for row in rows for item in row)
        if numeric and are_indicator_vectors([tuple(f"{item:g}" for item in row) for row in rows]):
            return np.array(labels)
    return None


def _as_collection(value: Any) -> list[Any]:
    return as_list(value, "labels") if isinstance(value, COLLECTIONS) else [value]


def _in_order(values: Iterable[Any]) -> list[Any]:
    return sorted(values, key=lambda v: ("", v) if isinstance(v, int | float) else (type(v).__name__, str(v)))


def _as_array(values: list[Any], given_type: Any) -> NDArray[Any]:
    if isinstance(given_type, np.dtype):
        return np.array(values, given_type)
    plain = set(map(type, values)) in ({str}, {int}, {float}, {bool})
    return np.array(values, None if plain else object)
