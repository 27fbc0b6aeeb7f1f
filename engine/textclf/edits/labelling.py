"""Each row's label after some edits. Rows keep the places that they have in the source's Dataset."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textclf.data import Dataset, Split, Task, match_labels
from textclf.data.arrays import Indices, Mask, keep, ranges
from textclf.data.dataset import Edited, label_in
from textclf.data.spelling import label_key
from textclf.edits.records import Create, Drop, Edit, EditLog, Label, Rename, as_hashes
from textclf.errors import DataError
from textclf.phrases import counted


class Labelling:
    def __init__(self, source: Dataset, edits: Iterable[Edit] = ()) -> None:
        self.source = source
        self.multilabel = source.targets.ndim == 2
        self._by_hash = np.argsort(source.hashes, kind="stable")
        self._sorted_hashes = source.hashes[self._by_hash]
        self.start_again(edits)

    def start_again(self, edits: Iterable[Edit]) -> None:
        source = self.source
        self.labels = list(source.labels)
        self._places = {label_key(name): place for place, name in enumerate(self.labels)}
        self.given = source.targets.copy()  # The source's labels, under the classes' names of now.
        self.targets, self.labelled = source.targets.copy(), source.labelled.copy()
        self.dropped: Mask = np.zeros(len(source), bool)
        self.reviewed: Mask = np.zeros(len(source), bool)  # Given a label, even if it is the one that it had.
        self._class_edits = 0
        for edit in edits:
            self.apply(edit)

    def apply(self, edit: Edit) -> None:
        match edit:
            case Label():
                self._label(self.rows_with(as_hashes(edit.texts)), edit)
            case Drop():
                self._drop(self.rows_with(as_hashes(edit.texts)), edit.keep_one)
            case Create():
                self._class_named(edit.name)
            case Rename():
                self._rename(edit.old, edit.new)

    def is_reached_by(self, edit: Edit) -> bool:
        return not isinstance(edit, Label | Drop) or len(self.rows_with(as_hashes(edit.texts))) > 0

    def rows_with(self, hashes: NDArray[np.uint64]) -> Indices:
        """Every copy of these texts."""
        starts = np.searchsorted(self._sorted_hashes, hashes)
        copies = np.searchsorted(self._sorted_hashes, hashes, "right") - starts
        return self._by_hash[ranges(starts, copies)]

    def place_of(self, name: str) -> int | None:
        return self._places.get(label_key(name))

    def label_of(self, row: int) -> str | list[str] | None:
        return label_in(self.labels, self.targets[row]) if self.labelled[row] else None

    def given_label_of(self, row: int) -> str | list[str] | None:
        return label_in(self.labels, self.given[row]) if self.source.labelled[row] else None

    @property
    def relabelled(self) -> Mask:
        rows: Mask = self.reviewed & self.source.labelled & ~self.dropped
        differs = self.targets[rows] != self.given[rows]
        rows[rows] = differs.any(axis=1) if self.multilabel else differs
        return rows

    @property
    def newly_labelled(self) -> Mask:
        return self.labelled & ~self.source.labelled & ~self.dropped

    def summary(self) -> str:
        """Such as "3 rows relabelled, 1 row dropped". Empty where the edits change nothing."""
        rows = {"relabelled": self.relabelled, "labelled": self.newly_labelled, "dropped": self.dropped}
        parts = [f"{counted(int(mask.sum()), 'row')} {what}" for what, mask in rows.items() if mask.any()]
        if self._class_edits:
            parts.append(f"{counted(self._class_edits, 'class', 'classes')} renamed or merged")
        return ", ".join(parts)

    def edited(self, log: EditLog, file: str) -> Dataset:
        """The data as edited: the source's own Dataset if nothing has changed."""
        source, kept = self.source, ~self.dropped
        if not (summary := self.summary()):
            return source
        if not kept.any():
            raise DataError("No usable rows", f"{file} drops every row", "Undo some of the edits.")
        task: Task = "multilabel" if self.multilabel else "binary" if len(self.labels) == 2 else "multiclass"
        renamed = replace(source, labels=tuple(self.labels), task=task, targets=self.given.copy())
        return replace(
            renamed,
            texts=keep(source.texts, kept),
            targets=self.targets[kept],
            labelled=self.labelled[kept],
            row_numbers=source.row_numbers[kept],
            origin=np.where(self.newly_labelled, np.uint8(Split.TRAIN), source.origin)[kept],
            groups=None if source.groups is None else source.groups[kept],
            times=None if source.times is None else source.times[kept],
            notices=(*source.notices, *log.notices, f"With the edits in {file}: {summary}."),
            edited=Edited(source, renamed, np.flatnonzero(kept), file, log.text(), summary),
        )

    def _class_named(self, name: str) -> int:
        if (place := self.place_of(name)) is None:
            place = self._places[label_key(name)] = len(self.labels)
            self.labels.append(name)
            if self.multilabel:
                self.given, self.targets = (np.pad(t, ((0, 0), (0, 1))) for t in (self.given, self.targets))
        return place

    def _label(self, rows: Indices, edit: Label) -> None:
        if not self.multilabel and (len(edit.labels) != 1 or edit.how != "set"):
            cause = f"they are for multi-label data, and {self.source.name} has one label a row"
            raise DataError("The edits do not fit", cause, "Read it with --task multilabel, or --edits none.")
        if not len(rows):
            return
        places = [self._class_named(name) for name in edit.labels]
        if self.multilabel:
            if edit.how == "set":
                self.targets[rows] = False
            self.targets[np.ix_(rows, np.array(places, np.int64))] = edit.how != "remove"
        else:
            self.targets[rows] = places[0]
        self.labelled[rows] = self.reviewed[rows] = True

    def _drop(self, rows: Indices, keep_one: bool) -> None:
        rows = rows[~self.dropped[rows]]
        self.dropped[rows] = True
        if keep_one:
            worth = np.where(self.source.labelled[rows], self.source.origin[rows].astype(np.int8), -1)
            rows = rows[np.lexsort((rows, -worth))]
            self.dropped[rows[np.unique(self.source.hashes[rows], return_index=True)[1]]] = False

    def _rename(self, old: str, new: str) -> None:
        if (place := self.place_of(old)) is None:
            return
        [into] = match_labels([new], self.labels)
        if into in (-1, place):
            self.labels[place] = new
        else:
            del self.labels[place]
            self.given, self.targets = (_merged(t, place, into) for t in (self.given, self.targets))
        self._places = {label_key(name): place for place, name in enumerate(self.labels)}
        self._class_edits += 1


def _merged(targets: NDArray[Any], gone: int, into: int) -> NDArray[Any]:
    if targets.ndim == 2:
        targets[:, into] |= targets[:, gone]
        return np.delete(targets, gone, axis=1)
    targets[targets == gone] = into
    targets[targets > gone] -= 1
    return targets
