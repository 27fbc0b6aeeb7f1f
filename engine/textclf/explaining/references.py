"""The rows that a text is compared with. A session keeps those it was scored on, not its training texts."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from textclf.analysis.problem import Targets
from textclf.cancelling import Cancelled, stop_if
from textclf.data import Dataset, load
from textclf.data.arrays import Indices, Strings, to_arrow
from textclf.errors import DataError, TextclfError
from textclf.sessions.checkpoint import ModelCard
from textclf.sessions.rows import NoRowsError, learned_splits, read_predictions
from textclf.sessions.session import Session
from textclf.training.plan import Plan


@dataclass(frozen=True, eq=False)
class References:
    split: str  # "train" or "validation".
    texts: Strings
    labels: list[str]
    targets: Targets
    numbers: Indices | None = None  # Of each row in its file, from 1.
    notice: str | None = None  # Why these are not the training rows.

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def size(self) -> int:
        """In bytes."""
        return int(pc.sum(pc.binary_length(self.texts)).as_py())

    def take(self, rows: Indices) -> list[str]:
        texts: list[str] = self.texts.take(to_arrow(rows)).to_pylist()
        return texts


def read_references(
    session: Session, card: ModelCard, at_hand: Dataset | None = None, cancelled: Cancelled = None
) -> References:
    """The rows that a model learned from or, where those cannot be had, its saved validation rows."""
    if session.is_bundle():
        cause = f"{session.name} is a bundle, which holds no rows"
        raise NoRowsError("No rows to compare with", cause, "Use the session that it came from.")
    try:
        plan = Plan.again(session.manifest, session.saved_edits(), _data_of(session, at_hand, cancelled))
    except (TextclfError, OSError) as error:
        stop_if(cancelled)
        problem = TextclfError.wrap(error)
        reason = f"{problem.title}: {problem.cause}".rstrip(".: ")
        saved = read_predictions(session, "validation", card.decision.problem)
        notice = f"The training rows cannot be read, so these are the saved validation rows. {reason}."
        return References("validation", saved.texts, saved.truth.labels, saved.truth.targets, notice=notice)
    learned = learned_splits(card.learned_validation)
    data, rows = plan.dataset, np.flatnonzero(np.isin(plan.splits.membership, learned))
    texts = data.texts.take(to_arrow(rows))
    return References("train", texts, list(data.labels), data.targets[rows], data.row_numbers[rows])


def _data_of(session: Session, at_hand: Dataset | None, cancelled: Cancelled) -> Dataset:
    manifest = session.manifest
    if at_hand is not None and at_hand.unedited.fingerprint == manifest.fingerprint:
        return at_hand.unedited
    if manifest.source is None:
        raise DataError("No data", "this run was given its texts in memory")
    return load(manifest.source, cancelled=cancelled)
