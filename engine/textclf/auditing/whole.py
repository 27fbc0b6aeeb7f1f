"""Both halves of an audit."""

from dataclasses import dataclass

from textclf.auditing.copies import CopyReport, find_copies
from textclf.auditing.judging import judge_labels
from textclf.auditing.label_report import LabelReport
from textclf.auditing.watching import Progress, Watch
from textclf.browsing.scanning import Cancelled
from textclf.data import Dataset, Splits


@dataclass(frozen=True, eq=False)
class Audit:
    dataset: Dataset
    splits: Splits
    labels: LabelReport
    copies: CopyReport


def audit(
    dataset: Dataset,
    splits: Splits,
    *,
    seed: int = 0,
    threads: int = 0,
    cancelled: Cancelled | None = None,
    progress: Progress | None = None,
) -> Audit:
    watch = Watch(cancelled, progress)
    first, then = watch.within(0, 0.8).progress, watch.within(0.8, 1).progress
    labels = judge_labels(dataset, splits, seed=seed, threads=threads, cancelled=cancelled, progress=first)
    return Audit(dataset, splits, labels, find_copies(dataset, splits, cancelled=cancelled, progress=then))
