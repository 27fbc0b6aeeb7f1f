"""A Dataset from Python values."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

import numpy as np

from textclf.data.arrays import keep
from textclf.data.dataset import Dataset, Skipped
from textclf.data.formats.table import Batch, as_cells, numbered
from textclf.data.job import Job
from textclf.data.label_cells import LabelCells, Meaning, are_indicator_vectors, ticked_positions
from textclf.data.labels import resolve_labels
from textclf.data.reading import Reading
from textclf.data.source import ReadOptions
from textclf.errors import DataError

_COLLECTIONS = (list, tuple, set, frozenset)


def from_memory(texts: Iterable[Any], labels: Iterable[Any]) -> Dataset:
    """A label is a name, a number or None; in a multi-label set, a list of names or a row of 0s and 1s."""
    text_values, label_values = _as_list(texts, "texts"), _as_list(labels, "labels")
    if len(text_values) != len(label_values):
        cause = f"there are {len(text_values):,} texts and {len(label_values):,} labels"
        raise DataError("Texts and labels differ in number", cause, "Give one label, or one list, a text.")
    rows = Batch(
        {"text": as_cells([None if _is_missing(text) else text for text in text_values])},
        numbered(1, len(text_values)),
    )
    usable = rows.has_content("text")
    if not usable.any():
        raise DataError("No usable rows", "every text is empty", "Give at least one text.")

    index_of: dict[Meaning, int] = {}
    codes = np.array([index_of.setdefault(_meaning(label), len(index_of)) for label in label_values])
    meanings = list(index_of)
    multilabel = any(isinstance(label, _COLLECTIONS) for label in label_values)
    if multilabel and are_indicator_vectors([meaning for meaning in meanings if meaning is not None]):
        meanings = [meaning and ticked_positions(meaning) for meaning in meanings]
    job = Job(ReadOptions(task="multilabel" if multilabel else None), ExitStack())
    origin = np.zeros(int(usable.sum()), np.uint8)
    resolved = resolve_labels([LabelCells(list(meanings), codes[usable])], origin, "labels", job)
    skipped = (
        () if usable.all() else (Skipped("no text", tuple(rows.lines[~usable].tolist()), "the texts", "row"),)
    )
    return Dataset(
        name="memory",
        source=None,
        texts=keep(rows.text(["text"]), usable),
        labels=resolved.names,
        task=resolved.task,
        targets=resolved.targets,
        labelled=resolved.labelled,
        row_numbers=rows.lines[usable],
        reading=Reading(
            format="memory", columns=("text", "label"), text=("text",), label=("label",), task=resolved.task
        ),
        origin=origin,
        notices=(*job.notices, *map(str, skipped)),
        skipped=skipped,
    )


def _as_list(values: Any, what: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise DataError(f"The {what} are not a sequence", f"got {type(values).__name__}", "Give a list.")
    if hasattr(values, "toarray") or len(getattr(values, "shape", ())) == 2:  # Sparse, a frame or a matrix.
        matrix = np.asarray(getattr(values, "toarray", lambda: values)())
        values = matrix[:, 0] if matrix.shape[1] == 1 else matrix + 0 if matrix.dtype == bool else matrix
    return [_plain(value) for value in values]


def _plain(value: Any) -> Any:
    """NumPy, torch and Arrow values as Python's own."""
    value = (
        value.tolist() if hasattr(value, "tolist") else value.as_py() if hasattr(value, "as_py") else value
    )
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType") or value != value


def _meaning(label: Any) -> Meaning:
    if isinstance(label, _COLLECTIONS):
        return tuple(str(item) for item in map(_plain, label) if not _is_missing(item) and str(item).strip())
    return None if _is_missing(label) or not str(label).strip() else (str(label),)
