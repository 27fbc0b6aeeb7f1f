"""A Dataset from Python values."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textclf.data.arrays import Strings, keep, require_strings, strings
from textclf.data.dataset import Dataset, Skipped
from textclf.data.formats.table import Batch, as_cells, numbered
from textclf.data.job import Job
from textclf.data.label_cells import LabelCells, Meaning, are_indicator_vectors, ticked_positions
from textclf.data.labels import resolve_labels
from textclf.data.reading import Reading
from textclf.data.source import ReadOptions, Task
from textclf.errors import DataError

COLLECTIONS = (list, tuple, set, frozenset)


def from_memory(texts: Iterable[Any], labels: Iterable[Any]) -> Dataset:
    """A label is a name, a number or None; in a multi-label set, a list of names or a row of 0s and 1s."""
    text_values, label_values = as_list(texts, "texts"), as_list(labels, "labels")
    _require_as_many(len(text_values), len(label_values))
    rows = Batch(
        {"text": as_cells([None if is_missing(text) else text for text in text_values])},
        numbered(1, len(text_values)),
    )
    usable = rows.has_content("text")
    if not usable.any():
        raise DataError("No usable rows", "every text is empty", "Give at least one text.")

    index_of: dict[Meaning, int] = {}
    codes = np.array([index_of.setdefault(_meaning(label), len(index_of)) for label in label_values])
    meanings = list(index_of)
    multilabel = any(isinstance(label, COLLECTIONS) for label in label_values)
    if multilabel and are_indicator_vectors([meaning for meaning in meanings if meaning is not None]):
        meanings = [meaning and ticked_positions(meaning) for meaning in meanings]
    job = Job(ReadOptions(task="multilabel" if multilabel else None), ExitStack())
    origin = np.zeros(int(usable.sum()), np.uint8)
    resolved = resolve_labels([LabelCells(list(meanings), codes[usable])], origin, "labels", job)
    skipped = (
        () if usable.all() else (Skipped("no text", tuple(rows.lines[~usable].tolist()), "the texts", "row"),)
    )
    return replace(
        from_targets(keep(rows.text(["text"]), usable), resolved.names, resolved.targets),
        labelled=resolved.labelled,
        row_numbers=rows.lines[usable],
        notices=(*job.notices, *map(str, skipped)),
        skipped=skipped,
    )


def from_targets(texts: Strings, labels: Sequence[str], targets: NDArray[Any]) -> Dataset:
    """For labels that are numbered already. Nothing is guessed, merged or left out."""
    _require_as_many(len(texts), len(targets))
    task: Task = "multilabel" if targets.ndim == 2 else "binary" if len(labels) == 2 else "multiclass"
    return Dataset(
        name="memory",
        source=None,
        texts=texts,
        labels=tuple(labels),
        task=task,
        targets=targets,
        labelled=np.ones(len(texts), bool) if targets.ndim == 2 else targets >= 0,
        row_numbers=numbered(1, len(texts)),
        reading=Reading(
            format="memory", columns=("text", "label"), text=("text",), label=("label",), task=task
        ),
        origin=np.zeros(len(texts), np.uint8),
    )


def as_texts(values: Any) -> Strings:
    """One text for each value. A missing value is an empty text."""
    texts = as_list(values, "texts")
    if set(map(type, texts)) != {str}:
        texts = ["" if is_missing(text) else text for text in texts]
        require_strings(texts)
    return strings(texts)


def _require_as_many(texts: int, labels: int) -> None:
    if texts != labels:
        cause = f"there are {texts:,} texts and {labels:,} labels"
        raise DataError("Texts and labels differ in number", cause, "Give one label, or one list, a text.")


def as_list(values: Any, what: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise DataError(f"The {what} are not a sequence", f"got {type(values).__name__}", "Give a list.")
    if hasattr(values, "toarray") or len(getattr(values, "shape", ())) == 2:  # Sparse, a frame or a matrix.
        matrix = np.asarray(getattr(values, "toarray", lambda: values)())
        values = matrix[:, 0] if matrix.shape[1] == 1 else matrix + 0 if matrix.dtype == bool else matrix
    items = values.tolist() if hasattr(values, "tolist") else list(values)
    return items if set(map(type, items)) <= {str, int, bool, list} else [_plain(value) for value in items]


def _plain(value: Any) -> Any:
    """NumPy, torch and Arrow values as Python's own."""
    value = (
        value.tolist() if hasattr(value, "tolist") else value.as_py() if hasattr(value, "as_py") else value
    )
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType") or value != value


def _meaning(label: Any) -> Meaning:
    if isinstance(label, COLLECTIONS):
        return tuple(str(item) for item in map(_plain, label) if not is_missing(item) and str(item).strip())
    return None if is_missing(label) or not str(label).strip() else (str(label),)
