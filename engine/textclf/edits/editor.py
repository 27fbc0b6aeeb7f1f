"""Making edits. Each is on disk before it shows."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from textclf.data import Dataset
from textclf.data.arrays import Indices
from textclf.data.spelling import tidy
from textclf.edits.finding import describe, find_edits
from textclf.edits.labelling import Labelling
from textclf.edits.records import Create, Drop, Edit, EditLog, Label, Rename, Undo, as_names
from textclf.errors import DataError
from textclf.phrases import clip
from textclf.sessions.files import append_record
from textclf.sessions.store import EDITS_SUFFIX, SessionStore

Rows = Indices | Sequence[int]  # Places in the source's Dataset. An edit reaches every copy of their texts.


class Editor:
    def __init__(self, source: Dataset, store: SessionStore) -> None:
        """Takes up the edits that the data has already. A new file is made with the first edit."""
        found = find_edits(source, store)
        self.path, self.notices, self._store = found.path, found.log.notices, store
        self._subjects, self.labelling = found.log.subjects, Labelling(source, found.log.edits)
        # The others are for texts of another export, so they are not to be listed or undone from here.
        self.edits = [edit for edit in found.log.edits if self.labelling.is_reached_by(edit)]

    def dataset(self) -> Dataset:
        """The data as edited, which later edits leave unchanged."""
        return self.labelling.edited(EditLog(self._subjects, self.edits, self.notices), str(self.path))

    def label(
        self, rows: Rows, label: str | Sequence[str], how: Literal["set", "add", "remove"] = "set"
    ) -> Edit:
        """A label that is not a class yet becomes one. Only multi-label data takes several, or none."""
        labels = [_class_name(name) for name in ([label] if isinstance(label, str) else label)]
        if not self.labelling.multilabel and (len(labels) != 1 or how != "set"):
            raise DataError("One label a row", f"{self.labelling.source.name} is not multi-label")
        return self._make(Label(texts=self._texts(rows), labels=labels, how=how))

    def drop(self, rows: Rows, *, keep_one: bool = False) -> Edit:
        return self._make(Drop(texts=self._texts(rows), keep_one=keep_one))

    def create_class(self, name: str) -> Edit:
        if self.labelling.place_of(name) is not None:
            raise DataError("The class exists", clip(name), "Choose another name.")
        return self._make(Create(name=_class_name(name)))

    def rename_class(self, old: str, new: str) -> Edit:
        """Giving it another class's name merges the two."""
        if self.labelling.place_of(old) is None:
            raise DataError("No such class", clip(old))
        return self._make(Rename(old=old, new=_class_name(new)))

    def undo(self, edit: Edit | None = None) -> Edit | None:
        """Take back this edit or else the last, even one from an earlier day, and return it."""
        if not self.edits:
            return None
        undone = edit or self.edits[-1]
        append_record(self._file(), Undo(edit=undone.id), durable=True)
        self.edits[:] = [each for each in self.edits if each.id != undone.id]
        self.labelling.start_again(self.edits)
        return undone

    def _texts(self, rows: Rows) -> list[str]:
        return as_names(np.unique(self.labelling.source.hashes[np.asarray(rows, np.int64)]))

    def _make(self, edit: Edit) -> Edit:
        append_record(self._file(), edit, durable=True)
        self.edits.append(edit)
        self.labelling.apply(edit)
        return edit

    def _file(self) -> Path:
        source = self.labelling.source
        if self.path is None:
            # Another process may have begun to edit the same data since this one looked.
            self.path = find_edits(source, self._store).path or _new_file(self._store, source.name)
        if all(subject.fingerprint != source.fingerprint for subject in self._subjects):
            append_record(self.path, subject := describe(source), durable=True)
            self._subjects.append(subject)
        return self.path


def _class_name(typed: str) -> str:
    if not (name := tidy(typed)):
        raise DataError("A class needs a name")
    return name


def _new_file(store: SessionStore, data_name: str) -> Path:
    store.root.mkdir(parents=True, exist_ok=True)
    stem = re.sub(r"[^\w.]+", "-", data_name[:40]).strip(".-") or "data"
    for number in itertools.count(1):
        path = store.root / f"{stem}{f'-{number}' * (number > 1)}{EDITS_SUFFIX}"
        try:
            path.touch(0o600, exist_ok=False)
        except FileExistsError:
            continue
        return path
    raise AssertionError
