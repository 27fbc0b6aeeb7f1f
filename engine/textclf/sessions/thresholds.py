"""Thresholds that the user saved, in a file of their own so that the checkpoint stays as it was trained."""

from typing import TYPE_CHECKING

from pydantic import Field, FiniteFloat, ValidationError

from textclf.analysis.scores import Record
from textclf.analysis.targets import Target
from textclf.errors import SessionError
from textclf.sessions.files import write_record
from textclf.sessions.session import Session

if TYPE_CHECKING:
    from textclf.analysis.decision import Decision

OUTDATED = (
    "The saved thresholds were chosen for an earlier checkpoint, and are not used."
    " `threshold` chooses them again or clears them."
)


class SavedThresholds(Record):
    checkpoint: str  # The digest of the one that they were chosen for.
    thresholds: dict[str, FiniteFloat]  # For every label, in the model's order.
    targets: dict[str, Target] = Field(default_factory=dict)  # For the labels that were given one.

    def applied_to(self, trained: "Decision", checkpoint: str) -> "Decision | None":
        """None if they were chosen for another checkpoint."""
        labels = trained.problem.labels
        if checkpoint != self.checkpoint or set(labels) != set(self.thresholds):
            return None
        return trained.with_thresholds([self.thresholds[label] for label in labels])


def read_thresholds(session: Session) -> SavedThresholds | None:
    try:
        return SavedThresholds.model_validate_json(session.thresholds_file.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError as error:
        cause = f"{session.thresholds_file}: {error.errors()[0]['msg']}"
        raise SessionError("Damaged thresholds", cause, "`threshold --clear` removes them.") from None


def followed_decision(
    session: Session, trained: "Decision", checkpoint: str
) -> tuple["Decision", str | None]:
    """With the saved thresholds, if any. Where those are outdated it is as trained, and has a notice."""
    saved = read_thresholds(session)
    decision = saved.applied_to(trained, checkpoint) if saved else trained
    return (decision, None) if decision else (trained, OUTDATED)


def write_thresholds(session: Session, saved: SavedThresholds | None) -> None:
    """None clears them."""
    try:
        if saved:
            write_record(session.thresholds_file, saved)
        else:
            session.thresholds_file.unlink(missing_ok=True)
    except OSError as error:
        advice = "Copy the session to a folder that you can write to."
        raise SessionError("Cannot change thresholds", f"{session.path}: {error.strerror}", advice) from None
