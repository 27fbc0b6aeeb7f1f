"""Both halves of an audit, of the data with its edits."""

from dataclasses import dataclass

from textclf.auditing.copies import CopyReport, find_copies
from textclf.auditing.judging import judge_labels
from textclf.auditing.label_report import LabelReport
from textclf.auditing.watching import Progress, Watch
from textclf.auditing.words import Reading
from textclf.data import Dataset, Splits, make_splits
from textclf.edits.finding import NO_EDITS, find_edits, with_edits
from textclf.edits.labelling import Labelling
from textclf.sessions.store import PathLike, SessionStore


@dataclass(frozen=True, eq=False)
class Audit:
    dataset: Dataset
    splits: Splits
    labels: LabelReport
    copies: CopyReport
    reviewed: int = 0  # Rows that are not ranked, because the user has given them their labels.

    @property
    def notices(self) -> tuple[str, ...]:
        return *self.dataset.notices, *self.splits.notices, *self.labels.notices


def audit_edited(
    source: Dataset,
    store: SessionStore,
    edits: PathLike | None = None,
    *,
    seed: int = 0,
    progress: Progress | None = None,
) -> Audit:
    """Audits the data as `train` would take it: with its edits, and divided by the seed."""
    dataset, reviewed = with_edits(source, store, edits), None
    # Read again, because edits that only confirm labels leave no trace in the data.
    if (
        edits != NO_EDITS
        and (edits or source.source)
        and (made := find_edits(source, store, edits).log.edits)
    ):
        labelling = Labelling(dataset.unedited, made)
        reviewed = labelling.reviewed[~labelling.dropped]
    splits, watch = make_splits(dataset, seed=seed), Watch(progress=progress)
    reading = Reading(dataset.texts, users=2)
    labels = judge_labels(
        dataset, splits, seed=seed, reviewed=reviewed, progress=watch.within(0, 0.9), reading=reading
    )
    copies = find_copies(dataset, splits, progress=watch.within(0.9, 1), reading=reading)
    return Audit(dataset, splits, labels, copies, 0 if reviewed is None else int(reviewed.sum()))
