"""One sitting at a data set: its lists, the audit's opinions, and the edits that answer them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from textclf.browsing import Browser
from textclf.data import Dataset, Split
from textclf.data.arrays import Indices, Strings
from textclf.data.dataset import hash_texts
from textclf.edits.editor import Editor, Rows
from textclf.edits.records import Create, Drop, Edit, Label, Rename, as_hashes
from textclf.errors import DataError
from textclf.reviewing.findings import Audited, Judgement, Opinion
from textclf.reviewing.worklists import GroupList, Ranked, Worklist
from textclf.sessions.store import SessionStore

Change = Callable[[], Edit]


@dataclass(frozen=True)
class _Held:
    """An opinion that is on show, and the edits that it knew of."""

    opinion: Opinion
    edits: Sequence[Edit]


class Review:
    def __init__(self, source: Dataset, store: SessionStore) -> None:
        self.source, self.browser = source, Browser(source)
        self.editor = Editor(source, store)
        self.labelling = self.editor.labelling
        self.lists: dict[str, Worklist] = {}
        self.judgement: Judgement | None = None
        self._membership: np.ndarray | None = None
        self._held: dict[int, _Held] = {}
        self._made_with: dict[str, Edit] = {}  # By an edit's id: the one before it, of the same decision.
        self._renames: dict[int, list[tuple[str, str]]] = {}

    def start_again(self) -> None:
        """Empty the lists that an audit fills."""
        self.lists = {name: each for name, each in self.lists.items() if name == "search"}
        self._held, self._membership = {}, None

    @property
    def is_divided(self) -> bool:
        return self._membership is not None

    def take_splits(self, audited: Audited) -> None:
        self._membership = audited.membership

    def take_judgement(self, judgement: Judgement, showing: str = "", seen: range = range(0)) -> None:
        """The list on show keeps its order up to the last place `seen`, and those rows their suggestions."""
        before = self.lists.get(showing, Worklist(judgement.suspects[:0]))
        on_show = before.rows[seen.start : seen.stop].tolist()
        self._held = {row: held for row in on_show if (held := self._raw_opinion(row))}
        self.judgement, self._renames = judgement, {}
        self.take_splits(judgement.audited)
        likely = judgement.suspects[: judgement.report.likely_wrong]
        for name, rows in (("wrong", judgement.suspects), ("unlabelled", judgement.uncertain)):
            first = before.rows[: seen.stop if name == showing else 0]
            rows = rows[~(self.labelling.reviewed | self.labelling.dropped)[rows] & ~np.isin(rows, first)]
            self.add_list(name, Ranked(np.concatenate([first, rows]), likely if name == "wrong" else None))

    def add_list(self, name: str, worklist: Worklist) -> None:
        worklist.follow(self.labelling)
        self.lists[name] = worklist

    def list_search(
        self, found: Indices, *, label: str | None = None, split: str | None = None, dropped_too: bool = False
    ) -> Worklist:
        wanted = ~self.labelling.dropped | dropped_too
        if label is not None:
            place, targets = self.labelling.place_of(label), self.labelling.targets
            wanted &= place is not None and (targets[:, place] if targets.ndim == 2 else targets == place)
        if split:
            wanted &= self._splits(slice(None)) == Split[split.upper()]
        self.add_list("search", listed := Worklist(found[wanted[found]]))
        return listed

    def rows_with(self, texts: Strings | Sequence[str]) -> Indices:
        """Every copy of these texts, in their order."""
        hashes, first = np.unique(hash_texts(texts), return_index=True)
        return self.labelling.rows_with(hashes[np.argsort(first)])

    def labels(self, row: int, *, given: bool = False) -> list[str] | None:
        """Those of now, or those that the source gives. None for an unlabelled row."""
        label = self.labelling.given_label_of(row) if given else self.labelling.label_of(row)
        return [label] if isinstance(label, str) else label

    def split(self, row: int) -> str:
        """Empty for a row that may yet be held out."""
        split = Split(self._splits(np.array([row]))[0])
        return split.name.lower() if self.is_divided or split != Split.TRAIN else ""

    def held_out(self, rows: Indices) -> int:
        return int(np.isin(self._splits(rows), (Split.VALIDATION, Split.TEST)).sum())

    def opinion(self, row: int) -> Opinion | None:
        if not (held := self._raw_opinion(row)):
            return None
        return held.opinion.renamed(partial(self._name_now, held.edits), multilabel=self.labelling.multilabel)

    def doubt(self, row: int) -> float:
        """The chance that the row's label is wrong, or 0 once someone has decided."""
        place = self.judgement.place_of(row) if self.judgement and not self.labelling.reviewed[row] else None
        return float(self.judgement.report.scores[place]) if self.judgement and place is not None else 0

    def class_counts(self, rows: Indices | None = None) -> dict[str, int]:
        labelling = self.labelling
        now = replace(self.source, labels=tuple(labelling.labels), targets=labelling.targets)
        return now.label_counts(~labelling.dropped if rows is None else rows)

    def rows_of(self, edit: Edit, most: int | None = None) -> Indices:
        texts = edit.texts[:most] if isinstance(edit, Label | Drop) else []
        return self.labelling.rows_with(as_hashes(texts))

    def label(self, rows: Rows, labels: Sequence[str]) -> None:
        self._decide(partial(self.editor.label, rows, labels))

    def toggle(self, rows: Rows, changes: Mapping[str, bool]) -> None:
        """Add some labels of multi-label rows and remove others. The rest stay as each row has them."""
        added, removed = ([name for name in changes if changes[name] is on] for on in (True, False))
        self._decide(
            *[partial(self.editor.label, rows, added, "add")] * bool(added),
            *[partial(self.editor.label, rows, removed, "remove")] * bool(removed),
        )

    def drop(self, rows: Rows) -> None:
        self._decide(partial(self.editor.drop, rows))

    def keep_one(self, groups: GroupList, place: int | None = None) -> None:
        """Drop the spare rows of the group at `place`, or of every group."""
        others, repeated = groups.spare(self.labelling, place)
        changes: list[Change] = []
        if place is not None and (row := int(groups.rows[place])) in repeated:
            # The copy that stays need not be the chosen one, so it must have the chosen one's label.
            copies, labels = self.labelling.rows_with(self.source.hashes[[row]]), self.labels(row)
            if labels is not None and (self.labelling.targets[copies] != self.labelling.targets[row]).any():
                changes.append(partial(self.editor.label, [row], labels))
        changes += [partial(self.editor.drop, others)] * bool(len(others))
        changes += [partial(self.editor.drop, repeated, keep_one=True)] * bool(len(repeated))
        self._decide(*changes)

    def create_class(self, name: str) -> None:
        self._decide(partial(self.editor.create_class, name))

    def rename_class(self, old: str, new: str) -> None:
        self._decide(partial(self.editor.rename_class, old, new))

    def undo(self) -> Edit | None:
        """Take back the last decision, which may have been several edits."""
        try:
            last = edit = self.editor.undo()
            while edit and self.editor.edits and self._made_with.get(edit.id) is self.editor.edits[-1]:
                edit = self.editor.undo()
            return last
        finally:
            self._follow()

    def take_back(self, edit: Edit) -> None:
        """Undo one edit, and leave those that were made after it."""
        if isinstance(edit, Create | Rename) and edit is not self.editor.edits[-1]:
            raise DataError("Later edits may use this class", advice="Rename it again, or undo them first.")
        self.editor.undo(edit)
        self._follow()

    def _decide(self, *changes: Change) -> None:
        before = None
        try:
            for change in changes:
                edit = change()
                if before:
                    self._made_with[edit.id] = before
                before = edit
        finally:
            self._follow()

    def _follow(self) -> None:
        self._renames = {}
        for worklist in self.lists.values():
            worklist.follow(self.labelling)

    def _splits(self, rows: Indices | slice) -> np.ndarray:
        """A row that was labelled since the audit is a training row."""
        known = (self.source.origin if self._membership is None else self._membership)[rows]
        known = np.where(known == Split.UNLABELLED, Split.TRAIN, known)
        return np.where(self.labelling.labelled[rows], known, Split.UNLABELLED)

    def _raw_opinion(self, row: int) -> _Held | None:
        if row in self._held or not self.judgement:
            return self._held.get(row)
        opinion = self.judgement.opinion(row)
        return _Held(opinion, self.judgement.audited.edits) if opinion else None

    def _name_now(self, known: Sequence[Edit], name: str) -> str | None:
        """Of a class that an audit named when it knew of these edits."""
        if id(known) not in self._renames:
            then, now = ([e for e in edits if isinstance(e, Rename)] for edits in (known, self.editor.edits))
            undone = [(edit.new, edit.old) for edit in reversed(then) if edit not in now]
            self._renames[id(known)] = undone + [(edit.old, edit.new) for edit in now if edit not in then]
        for old, new in self._renames[id(known)]:
            name = new if name == old else name
        place = self.labelling.place_of(name)
        return None if place is None else self.labelling.labels[place]
