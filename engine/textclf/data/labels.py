"""From the label cells of all of a set's files to its class names, task and targets."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textclf.data import limits
from textclf.data.arrays import Indices, Mask
from textclf.data.dataset import Split
from textclf.data.formats.dialect import named_character
from textclf.data.job import Job
from textclf.data.label_cells import (
    LabelCells,
    Meaning,
    are_indicator_vectors,
    guess_separator,
    parse_list,
    ticked_positions,
)
from textclf.data.profile import NOT_A_NUMBER, NUMBER, UNKNOWN
from textclf.data.source import Task
from textclf.data.spelling import label_key, natural_order, tidy
from textclf.errors import DataError
from textclf.phrases import counted, listing

_DATABASE_NULL = label_key("\\N")
_SPREADSHEET_ERROR = re.compile(r"#(n/a|ref!|value!|name\?|div/0!|null!|num!)")
_CELLS_TO_GUESS_FROM = 5000


@dataclass(frozen=True)
class Labels:
    names: tuple[str, ...]
    task: Task
    targets: NDArray[Any]
    labelled: Mask
    wanted: Mask  # False for rows that --classes leaves out.
    separator: str | None


def resolve_labels(files: Sequence[LabelCells], origin: NDArray[np.uint8], column: str, job: Job) -> Labels:
    """Guesses rest on the training rows alone, so that a test file cannot change how they are read."""
    values, codes = _merge(files)
    in_training = np.bincount(codes[origin == Split.TRAIN], minlength=len(values))
    rows_with = np.bincount(codes, minlength=len(values))
    meanings, separator = _interpret(values, in_training, rows_with, column, job)
    if separator:
        blank = np.array([isinstance(value, str) and not value.strip() for value in values])[codes]
        meanings, codes = _blank_means_none(meanings, codes, blank, origin, job)
    key_of = {name: label_key(name) for meaning in meanings for name in meaning or ()}
    meanings = _without_missing_marks(meanings, key_of, in_training, job)
    meanings, codes = _without_placeholder_splits(meanings, codes, key_of, origin, job)

    rows_with = np.bincount(codes, minlength=len(meanings))
    in_training = np.bincount(codes[origin == Split.TRAIN], minlength=len(meanings))
    meanings = [meaning if count else None for meaning, count in zip(meanings, rows_with, strict=True)]
    keys = [None if meaning is None else {key_of[name] for name in meaning} for meaning in meanings]
    spelled = _spellings(meanings, key_of, in_training, rows_with, job)
    multilabel = _is_multilabel(keys, job)
    if job.options.classes:
        spelled = _chosen_classes(spelled, job)
    labelled = np.array([meaning is not None for meaning in meanings])[codes]
    _check_class_count(len(spelled), int(labelled.sum()), multilabel, column, job)

    ordered = sorted(spelled, key=natural_order)
    index_of = {key: index for index, key in enumerate(ordered)}
    indices = [[index_of[key] for key in row or () if key in index_of] for row in keys]
    names = tuple(spelled[key] for key in ordered)
    if multilabel:
        matrix = np.zeros((len(keys), len(names)), bool)
        for row, columns in enumerate(indices):
            matrix[row, columns] = True
        return Labels(names, "multilabel", matrix[codes], labelled, np.ones(len(codes), bool), separator)
    if job.options.task == "binary" and len(names) > 2:
        cause = f"there are {len(names):,} classes: {listing(names)}"
        raise DataError("The task is not binary", cause, "Keep two with --classes, or leave out --task.")
    targets = np.array([row[0] if row else -1 for row in indices], np.int32)[codes]
    wanted = targets >= 0 if job.options.classes else np.ones(len(codes), bool)
    return Labels(names, "binary" if len(names) == 2 else "multiclass", targets, labelled, wanted, separator)


def _merge(files: Sequence[LabelCells]) -> tuple[list[str | Meaning], Indices]:
    index_of: dict[str | Meaning, int] = {}
    codes = []
    for file in files:
        codes.append(
            np.array([index_of.setdefault(value, len(index_of)) for value in file.values])[file.codes]
        )
    return list(index_of), np.concatenate(codes)


def _interpret(
    values: list[str | Meaning], in_training: Indices, rows_with: Indices, column: str, job: Job
) -> tuple[list[Meaning], str | None]:
    commonest = np.argsort(-in_training, kind="stable")[:_CELLS_TO_GUESS_FROM]
    evidence = [value for at in commonest if in_training[at] and isinstance(value := values[at], str)]
    evidence = [cell.strip() for cell in evidence if cell.strip()]
    lists = [items for cell in evidence if (items := parse_list(cell, among_lists=False)) is not None]
    among_lists = len(lists) > 0.2 * len(evidence)
    separator = _separator([] if among_lists else evidence, column, job)
    if not (among_lists or separator or job.options.classes) and len(values) > 5 * limits.CLASSES:
        _check_class_count(int(np.count_nonzero(rows_with)), int(rows_with.sum()), False, column, job)
    positions = among_lists and are_indicator_vectors(lists)
    if positions:
        job.note("Label cells such as [0, 1, 0] are read as one flag a class; classes are named from 0.")

    def meaning(value: str | Meaning) -> Meaning:
        if not isinstance(value, str):
            return value
        items = parse_list(value.strip(), among_lists=among_lists)
        if items is not None and (among_lists or value.startswith('["')):
            return ticked_positions(items) if positions else items
        parts = map(str.strip, value.split(separator)) if separator else [value]
        return tuple(part for part in parts if tidy(part)) or None

    return [meaning(value) for value in values], separator


def _separator(cells: list[str], column: str, job: Job) -> str | None:
    if job.options.label_separator:
        return named_character(job.options.label_separator)
    task = job.options.task or (job.like.task if job.like and job.like.label else None)
    if task in ("binary", "multiclass") or not cells:
        return None
    if job.like and (before := job.like.label_separator) and any(before in cell for cell in cells):
        return before
    if separator := guess_separator(cells, column, known_multilabel=task == "multilabel"):
        job.note(f"Label cells are split at {separator!r}. Keep them whole with --task multiclass.")
    elif joined := [cell for cell in cells if re.search("[|;,]", tidy(cell))]:
        job.note(f"Cells such as {listing(joined[:1])} are one label. Split them with --label-separator.")
    return separator


def _blank_means_none(
    meanings: list[Meaning], codes: Indices, blank: Mask, origin: NDArray[np.uint8], job: Job
) -> tuple[list[Meaning], Indices]:
    """Joining no labels gives an empty cell; but a split with nothing else was never labelled."""
    has_labels = np.array([bool(meaning) for meaning in meanings])[codes]
    empty = blank & np.isin(origin, np.unique(origin[has_labels]))
    if empty.any():
        job.note(f"An empty label cell means that no label applies ({counted(int(empty.sum()), 'row')}).")
    return [*meanings, ()], np.where(empty, len(meanings), codes)


def _without_missing_marks(
    meanings: list[Meaning], key_of: dict[str, str], in_training: Indices, job: Job
) -> list[Meaning]:
    """Among words, NA or None is a class like any other. Among numbers it is a missing number."""
    trained = {
        key_of[name]
        for meaning, count in zip(meanings, in_training, strict=False)
        if count
        for name in meaning or ()
    }
    marks = {key for key in key_of.values() if _SPREADSHEET_ERROR.fullmatch(key) or key == _DATABASE_NULL}
    others = trained - marks - NOT_A_NUMBER
    if len(others) > 1 and all(map(NUMBER.fullmatch, others)):
        marks |= NOT_A_NUMBER
    if found := [name for name, key in key_of.items() if key in marks or not key]:
        job.note(f"Read {listing(found)} as a missing label, not as a class.")
    missing = set(found)
    return [
        (tuple(name for name in meaning if name not in missing) or None) if meaning else meaning
        for meaning in meanings
    ]


def _without_placeholder_splits(
    meanings: list[Meaning], codes: Indices, key_of: dict[str, str], origin: NDArray[np.uint8], job: Job
) -> tuple[list[Meaning], Indices]:
    """A held-out split that is all -1, where training has no -1, is one whose labels were withheld."""
    withheld = np.array([bool(m) and all(key_of[name] == UNKNOWN for name in m or ()) for m in meanings])[
        codes
    ]
    if not withheld.any() or withheld[origin == Split.TRAIN].any():
        return meanings, codes
    absent = np.array([meaning is None for meaning in meanings])[codes]
    for split in (Split.VALIDATION, Split.TEST):
        rows = origin == split
        if withheld[rows].any() and (withheld | absent)[rows].all():
            codes = np.where(rows, len(meanings), codes)
            job.note(f"Every label of the {split.name.lower()} split is -1, which is read as no label.")
    return [*meanings, None], codes


def _spellings(
    meanings: list[Meaning], key_of: dict[str, str], in_training: Indices, rows_with: Indices, job: Job
) -> dict[str, str]:
    """Each class's name: its commonest spelling, in training if it occurs there."""
    votes: dict[str, Counter[str]] = {}
    weights = (in_training * (int(rows_with.sum()) + 1) + rows_with).tolist()
    for meaning, weight in zip(meanings, weights, strict=True):
        for name in meaning or ():
            votes.setdefault(key_of[name], Counter())[name] += weight
    spelled = {key: tidy(spellings.most_common(1)[0][0]) for key, spellings in votes.items()}
    merged = [
        f"{listing([name for name in votes[key] if name != kept], most=4)} into {listing([kept])}"
        for key, kept in spelled.items()
        if len(votes[key]) > 1
    ]
    if merged:
        more = f"; and {len(merged) - 6:,} more" if len(merged) > 6 else ""
        job.note(f"Merged spellings of one label: {'; '.join(merged[:6])}{more}.")
    return spelled


def _is_multilabel(keys: list[set[str] | None], job: Job) -> bool:
    odd = next((row for row in keys if row is not None and len(row) != 1), None)
    if job.options.task in ("binary", "multiclass"):
        if several := next((row for row in keys if row and len(row) > 1), None):
            cause = f"a row has the labels {listing(sorted(several))}"
            raise DataError(
                "The task is multi-label", cause, "Leave out --task, or choose one column with --label."
            )
        return False
    expected = job.options.task or (job.like.task if job.like else None)
    return odd is not None or (expected == "multilabel" and any(keys))


def _chosen_classes(spelled: dict[str, str], job: Job) -> dict[str, str]:
    asked = [
        piece
        for name in job.options.classes
        for piece in ([name] if label_key(name) in spelled else name.split(","))
        if piece.strip()
    ]
    unknown = [name for name in asked if label_key(name) not in spelled]
    if unknown and not job.preview_rows:  # A preview may not have reached the class yet.
        known = listing(sorted(spelled.values(), key=natural_order), "or", 30)
        advice = f"Choose from {known}." if known else "The data has no labels."
        raise DataError("No such class", listing(unknown), advice)
    keys = set(map(label_key, asked))
    return {key: name for key, name in spelled.items() if key in keys}


def _check_class_count(classes: int, rows: int, multilabel: bool, column: str, job: Job) -> None:
    found = f"{column!r} has {classes:,} different values in {rows:,} rows"
    if classes > limits.CLASSES:
        cause = f"{found}, and the limit is {limits.CLASSES:,}"
    elif not multilabel and classes > max(100, 0.9 * rows) and not (job.like or job.preview_rows):
        cause = f"{found}, as an id or a measurement would"
    elif multilabel and classes * rows > limits.LABEL_MATRIX_CELLS:
        cause = f"{found}, and the limit of rows times labels is {limits.LABEL_MATRIX_CELLS:,}"
    else:
        return
    raise DataError("Too many classes", cause, "Choose another column with --label, or some with --classes.")
