"""Which edits belong to some data. They are known by its texts and labels, whatever the file is called."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from textclf.data import Dataset
from textclf.data.spelling import label_key
from textclf.edits.labelling import Labelling
from textclf.edits.records import EditLog, Label, Rename, Subject, as_hashes, as_names
from textclf.errors import DataError
from textclf.sessions.store import EDITS_SUFFIX, PathLike, SessionStore

NO_EDITS = "none"
SAMPLE_TEXTS = 1000
LEAST_SHARED = 0.2  # Of the smaller set's texts. Unrelated sets share a few, such as "thanks".
LEAST_AGREEMENT = 0.98  # Two tasks on the same texts, such as toxic and insult, agree on most labels.


@dataclass(frozen=True)
class Found:
    path: Path | None
    log: EditLog


def with_edits(dataset: Dataset, store: SessionStore, edits: PathLike | None = None) -> Dataset:
    """The data with the edits that are kept for it beside the sessions, those of a file, or `none`."""
    if edits == NO_EDITS or dataset.edited or not (edits or dataset.source):
        return dataset
    found = find_edits(dataset, store, edits)
    edited = apply_edits(dataset, found.log, str(found.path)) if found.path else dataset
    notices = found.log.notices
    if edits and not edited.edited:
        notices += (f"The edits in {found.path} change nothing in {dataset.name}.",)
    return edited if edited.edited or not notices else replace(dataset, notices=dataset.notices + notices)


def apply_edits(dataset: Dataset, log: EditLog, file: str) -> Dataset:
    return Labelling(dataset, log.edits).edited(log, file) if log.edits else dataset


def with_class_edits(dataset: Dataset, log: EditLog) -> Dataset:
    """Other data under the names that a model's classes were given. Its rows keep their own labels."""
    renames = [edit for edit in log.edits if isinstance(edit, Rename)]
    edited = apply_edits(dataset, EditLog([], [*renames]), "").edited
    return edited.renamed if edited else dataset


def find_edits(dataset: Dataset, store: SessionStore, edits: PathLike | None = None) -> Found:
    if edits:
        path = Path(edits).expanduser().absolute()
        return Found(path, EditLog.read(path))
    files = sorted(store.root.glob(f"*{EDITS_SUFFIX}"), key=os.path.getmtime, reverse=True)
    mine, notices = describe(dataset) if files else None, []
    for path in files:
        with suppress(DataError):  # A colleague's file, on a shared disk.
            log = EditLog.read(path)
            related = [each for each in log.subjects if mine and _has_same_texts(mine, each)]
            if mine and any(_has_same_labels(mine, each, log) for each in related):
                return Found(path, log)
            if related and log.edits:
                notices.append(f"{path} is for these texts with other labels. To use it, give --edits.")
    return Found(None, EditLog([], [], tuple(notices)))


def describe(dataset: Dataset) -> Subject:
    hashes = dataset.hashes
    last = min(SAMPLE_TEXTS, len(hashes)) - 1
    rows = np.flatnonzero(hashes <= np.partition(hashes, last)[last])
    sample: dict[str, list[str] | None] = {}
    for name, row in zip(as_names(hashes[rows]), rows.tolist(), strict=True):
        label = dataset.label_of(row)
        if label is not None or name not in sample:  # Copies pool their labels, so that order plays no part.
            own = [label] if isinstance(label, str) else label
            sample[name] = None if own is None else sorted({*own, *(sample.get(name) or ())})
    return Subject(
        name=dataset.name,
        files=dataset.source.data if dataset.source else (),
        fingerprint=dataset.fingerprint,
        label_columns=dataset.reading.label,
        multilabel=dataset.targets.ndim == 2,
        sample=sample,
    )


def _has_same_texts(mine: Subject, theirs: Subject) -> bool:
    """Below the lower of two samples' highest hashes, each sample holds all that its data does."""
    shared = len(mine.sample.keys() & theirs.sample.keys())
    if not shared or (mine.files and mine.files == theirs.files):
        return shared > 0
    samples = as_hashes(mine.sample), as_hashes(theirs.sample)
    highest = min(sample.max() for sample in samples)
    return shared >= LEAST_SHARED * min(int((sample <= highest).sum()) for sample in samples)


def _has_same_labels(mine: Subject, theirs: Subject, log: EditLog) -> bool:
    if _keys(mine.label_columns) != _keys(theirs.label_columns) or mine.multilabel != theirs.multilabel:
        return False
    relabelled = {text for edit in log.edits if isinstance(edit, Label) for text in edit.texts}
    agree = [
        _keys(own) == _keys(other)
        for text, own in mine.sample.items()
        if own is not None and (other := theirs.sample.get(text)) is not None and text not in relabelled
    ]
    return sum(agree) >= LEAST_AGREEMENT * len(agree)


def _keys(names: tuple[str, ...] | list[str]) -> set[str]:
    return set(map(label_key, names))
