"""An audit of the data as it was edited at one moment, in terms that later edits leave valid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from textclf import auditing
from textclf.auditing.watching import Progress
from textclf.cancelling import Cancelled
from textclf.data import Dataset, Split, make_splits
from textclf.data.arrays import Indices
from textclf.data.sampling import draw
from textclf.edits.labelling import Labelling
from textclf.edits.records import Edit, EditLog
from textclf.reviewing.worklists import Conflicts, Duplicates, GroupList, NearDuplicates, Overlaps
from textclf.settings import Settings

if TYPE_CHECKING:
    from textclf.auditing.copies import Groups

MOST_CLASSES = 8


@dataclass(frozen=True)
class Opinion:
    """What the audit thinks of one row."""

    suggested: list[str]  # One label, or any number for multi-label data.
    likeliest: list[tuple[str, float]]

    def renamed(self, name_now: Callable[[str], str | None], *, multilabel: bool) -> "Opinion | None":
        """Merged classes pool their probabilities. None if the suggestion names a class that has gone."""
        pooled: dict[str, float] = {}
        for old, chance in self.likeliest:
            if name := name_now(old):
                before = pooled.get(name, 0)
                pooled[name] = max(before, chance) if multilabel else before + chance
        suggested = [name for old in self.suggested if (name := name_now(old))]
        if len(suggested) < len(self.suggested):
            return None
        return Opinion(list(dict.fromkeys(suggested)), sorted(pooled.items(), key=lambda pair: -pair[1]))


class Audited:
    """The data with some edits, divided as a run would. Making one is slow, and so is each method."""

    def __init__(self, source: Dataset, edits: Sequence[Edit], settings: Settings) -> None:
        self.edits, self._seed = edits, settings.seed
        labelling = Labelling(source, edits)
        self.dataset = labelling.edited(EditLog([], []), "the file of edits")
        self.splits = make_splits(
            self.dataset, seed=settings.seed, validation=settings.validation_share, test=settings.test_share
        )
        self.source_rows = self.dataset.edited.rows if self.dataset.edited else np.arange(len(source))
        self._reviewed = labelling.reviewed[self.source_rows]
        self.membership = (self.splits.unedited or self.splits).membership.copy()
        self.membership[self.source_rows] = self.splits.membership

    def judge(
        self, threads: int = 0, cancelled: Cancelled = None, progress: Progress | None = None
    ) -> "Judgement":
        report = auditing.judge_labels(
            self.dataset,
            self.splits,
            seed=self._seed,
            threads=threads,
            reviewed=self._reviewed,
            cancelled=cancelled,
            progress=progress,
        )
        uncertain = report.uncertain
        if len(uncertain) and report.suggested(int(uncertain[0])) is None:
            # A file is often sorted, so its first rows would show few of the classes.
            uncertain = uncertain[np.argsort(draw(self.dataset.hashes[uncertain], self._seed), kind="stable")]
        return Judgement(self, report, self.source_rows[report.suspects], self.source_rows[uncertain])

    def copies(
        self, threads: int = 0, cancelled: Cancelled = None, progress: Progress | None = None
    ) -> dict[str, GroupList]:
        report = auditing.find_copies(
            self.dataset, self.splits, threads=threads, cancelled=cancelled, progress=progress
        )
        return {
            "conflicts": self._listed(Conflicts, report.conflicts),
            "duplicates": self._listed(Duplicates, report.duplicates),
            "near": self._listed(NearDuplicates, report.near_duplicates),
            "overlap": self._listed(Overlaps, report.overlaps),
        }

    def _listed(self, kind: type[GroupList], groups: "Groups") -> GroupList:
        """A group's held-out rows come first, so that keeping the first leaves scores comparable."""
        rows = self.source_rows[groups.rows]
        numbers = np.repeat(np.arange(len(groups)), np.diff(groups.offsets))
        splits = self.membership[rows].astype(np.int8)
        splits[splits == Split.UNLABELLED] = -1
        order = np.lexsort((-splits, numbers))
        return kind(rows[order], numbers, groups.similarities, splits[order])


@dataclass(frozen=True, eq=False)
class Judgement:
    audited: Audited
    report: "auditing.LabelReport"
    suspects: Indices
    uncertain: Indices

    def place_of(self, row: int) -> int | None:
        """In the report. A row that had been dropped has none."""
        rows = self.audited.source_rows
        place = int(np.searchsorted(rows, row))
        return place if place < len(rows) and rows[place] == row else None

    def opinion(self, row: int) -> Opinion | None:
        """Under the names that the classes had at the audit."""
        if (place := self.place_of(row)) is None or (suggested := self.report.suggested(place)) is None:
            return None
        labels = [suggested] if isinstance(suggested, str) else suggested
        return Opinion(labels, self.report.top(place, MOST_CLASSES))
