"""Reading a source into a Dataset."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from textclf.cancelling import Cancelled
from textclf.data.arrays import Mask, chunks, keep
from textclf.data.dataset import Dataset, Split, hash_texts
from textclf.data.job import Job, explained
from textclf.data.labels import Labels, resolve_labels
from textclf.data.locating import absolute, locate, short_name
from textclf.data.parts import Part, read_part
from textclf.data.reading import Reading
from textclf.data.sampling import stratified_sample
from textclf.data.source import Source
from textclf.data.spelling import match_labels
from textclf.errors import DataError, SettingsError
from textclf.phrases import counted, listing


def load(source: Source, *, cancelled: Cancelled = None, like: Reading | None = None) -> Dataset:
    """Read all of a source. The columns and task of `like` are preferred where the user chose none."""
    with ExitStack() as cleanup:
        return _read(source, Job(source.options, cleanup, like, cancelled))


def preview(source: Source, rows: int = 200, *, cancelled: Cancelled = None) -> Dataset:
    """The first rows of the training data, read by the same rules as `load`."""
    with ExitStack() as cleanup:
        return _read(source, Job(source.options, cleanup, None, cancelled, preview_rows=max(1, rows)))


def _read(source: Source, job: Job) -> Dataset:
    if job.options.group_column and job.options.time_column:
        raise SettingsError(
            "Conflicting options", "rows can be split by group or by time", "Give one of them."
        )
    inputs = locate(source, job)
    source = absolute(source)
    name = short_name(source.data[0])
    with explained(f"Cannot read {name}"):
        parts: list[Part] = []
        for found in inputs:
            if job.preview_rows is None:
                share = job
            elif found.label is not None:  # Some of every class.
                share = replace(job, preview_rows=max(1, job.preview_rows // len(inputs)))
            elif (left := job.preview_rows - sum(len(part.texts) for part in parts)) > 0:
                share = replace(job, preview_rows=left)
            else:
                break
            parts.append(read_part(found, share, parts[0].reading if parts else None))
        partial = len(parts) < len(inputs) or any(part.table.cut_short for part in parts)
        return _assemble(name, source, parts, job, partial)


def _assemble(name: str, source: Source, parts: list[Part], job: Job, partial: bool) -> Dataset:
    origin = np.concatenate([part.origin for part in parts])
    skipped = tuple(entry for part in parts for entry in part.skipped)
    if not len(origin) and not partial:
        cause = " ".join(map(str, skipped[:2])) or f"{parts[0].table.name} has no rows"
        raise DataError("No usable rows", cause, "Check the file, or choose the text column with --text.")
    if len(origin) and origin.min() != Split.TRAIN and len(parts) == 1 and not partial:
        origin[origin == origin.min()] = Split.TRAIN  # A split column that names no training rows.
    reading = next((part.reading for part in parts if part.reading.label), parts[0].reading)
    given = parts[0].table.job.options
    if len(reading.label) > 1 and given.label and not given.task:
        job = replace(job, options=job.options.model_copy(update={"task": "multilabel"}))
    labels = resolve_labels([part.labels for part in parts], origin, ", ".join(reading.label), job)
    job.checkpoint()
    _note_parts(parts, labels, reading, job)
    if unused := _never_ticked(reading.label, labels.names, job):
        job.note(f"No row has the label {listing(unused, 'or')}, so it is not a class.")

    texts = pa.chunked_array([chunk for part in parts for chunk in chunks(part.texts)], pa.large_string())
    wanted = labels.wanted
    if not wanted.all():
        job.note(f"Left out {counted(int((~wanted).sum()), 'row')} of other classes.")
    if job.options.limit:
        wanted = _limited(hash_texts(texts), labels, origin, job.options.limit, job)
    by_part = np.split(wanted, np.cumsum([len(part.texts) for part in parts])[:-1])
    return Dataset(
        name=name,
        source=source,
        texts=keep(texts, wanted),
        labels=labels.names,
        task=labels.task,
        targets=labels.targets[wanted],
        labelled=labels.labelled[wanted],
        row_numbers=np.concatenate([part.row_numbers for part in parts])[wanted],
        reading=reading.model_copy(update={"task": labels.task, "label_separator": labels.separator}),
        origin=origin[wanted],
        notices=(*job.notices, *map(str, skipped)),
        skipped=skipped,
        groups=_joined(parts, [part.groups for part in parts], lambda part: hash_texts(part.texts), wanted),
        times=_joined(
            parts, [part.times for part in parts], lambda part: np.full(len(part.texts), -np.inf), wanted
        ),
        files=tuple((part.table.name, int(kept.sum())) for part, kept in zip(parts, by_part, strict=True)),
        partial=partial,
    )


def _never_ticked(columns: tuple[str, ...], classes: tuple[str, ...], job: Job) -> list[str]:
    matches = match_labels(columns, classes)
    are_flags = len(columns) > 1 and max(matches) >= 0 and not (job.options.classes or job.preview_rows)
    return [column for column, match in zip(columns, matches, strict=True) if are_flags and match < 0]


def _joined(
    parts: list[Part], columns: list[Any], stand_in: Callable[[Part], NDArray[Any]], wanted: Mask
) -> NDArray[Any] | None:
    if all(column is None for column in columns):
        return None
    filled = [
        stand_in(part) if column is None else column for part, column in zip(parts, columns, strict=True)
    ]
    return np.concatenate(filled)[wanted]


def _note_parts(parts: list[Part], labels: Labels, reading: Reading, job: Job) -> None:
    start = 0
    for part in parts:
        table, unlabelled = part.table, ~labels.labelled[start : start + len(part.texts)]
        start += len(part.texts)
        if not part.reading.label:
            job.note(f"{table.name} has no label column: its rows can be browsed and predicted.")
        elif unlabelled.any():
            table.repairs["with no label, kept for browsing and predicting"] = part.lines[unlabelled].tolist()
        roles = (*part.reading.text, *part.reading.label)
        if not set(map(str.casefold, roles)) <= set(map(str.casefold, (*reading.text, *reading.label))):
            job.note(f"{table.name} has other columns than the first file: read {listing(roles)}.")
        for notice in table.repair_notices():
            job.note(notice)


def _limited(
    hashes: NDArray[np.uint64], labels: Labels, origin: NDArray[np.uint8], limit: int, job: Job
) -> Mask:
    """Each given split is sampled by itself, so that the test rows have no say in which are trained on."""
    wanted = np.zeros(len(hashes), bool)
    splits = np.unique(origin)
    for split in splits:
        rows = np.flatnonzero(labels.wanted & (origin == split))
        rows = rows[labels.labelled[rows]] if labels.labelled[rows].any() else rows
        wanted[rows[stratified_sample(hashes[rows], labels.targets[rows], limit)]] = True
    if (labels.wanted & ~wanted).any():
        each = f", at most {limit:,} from each split" if len(splits) > 1 else ""
        job.note(f"Kept a stratified sample of {wanted.sum():,} of {labels.wanted.sum():,} rows{each}.")
    return wanted
