"""What can truly be said of a run's epochs and progress."""

from textclf.sessions import RunView
from textclf.sessions.events import ACTIVE_STATES
from textclf.settings import MODELS
from textclf.tuning.shelf import LEADING

_PLANNED_PHASES = ("Catching up", "Training", "Moving to the background", "Testing", LEADING)


def kept_word(view: RunView) -> str:
    """For the epoch that the model is saved from, which for some is the last whatever it scores."""
    return "kept" if _keeps_last_epoch(view) else "best"


def refit_note(view: RunView) -> str:
    if not (view.data and view.state == "finished" and _keeps_last_epoch(view)):
        return ""
    rows = view.data.rows["train"] + view.data.rows["validation"]
    return f"The last epoch is kept, then refitted with validation: {rows:,} rows."


def is_preparing(view: RunView) -> bool:
    """A continued run then still has the steps and epochs that it ended with."""
    return view.state in ACTIVE_STATES and view.phase not in _PLANNED_PHASES


def _keeps_last_epoch(view: RunView) -> bool:
    kind = MODELS.get(view.started.settings.get("model", "")) if view.started else None
    return kind is not None and kind.keeps_last_epoch
