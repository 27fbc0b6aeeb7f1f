"""How a search and its trials are worded."""

from collections.abc import Mapping

from textclf.settings import as_typed
from textclf.tuning.board import Board, Trial
from textclf_tui.display import MISSING, duration

_IN_PERCENT = ("accuracy", "macro_f1")


def score_text(metric: str, score: float | None) -> str:
    """With one more digit than elsewhere, since trials differ by little."""
    return MISSING if score is None else f"{score:.2%}" if metric in _IN_PERCENT else f"{score:.4f}"


def gain_text(board: Board, trial: Trial) -> str:
    """Over the default model, in the units of `score_text`."""
    default = board.trials.get(1)
    if not default or trial.number == 1 or trial.score is None or default.score is None:
        return ""
    gain = trial.score - default.score
    return f"{100 * gain:+.2f}" if board.standing.metric in _IN_PERCENT else f"{gain:+.4f}"


def state_text(board: Board, trial: Trial) -> str:
    if trial.number == board.standing.leader and trial.state != "running" and trial.score is not None:
        return "best" if board.is_live else "winner"
    return "cut short" if trial.state == "cut" else trial.state


def settings_text(settings: Mapping[str, object]) -> str:
    return " ".join(f"{name}={as_typed(value)}" for name, value in settings.items()) or "the defaults"


def activity_text(board: Board) -> str:
    if board.state == "queued":
        return "Waiting for the run before it"
    if board.standing.phase:
        return board.standing.phase
    if trial := board.current:
        return f"Trial {trial.number}, {trial.model}" + f": {trial.note}" * bool(trial.note)
    return "Choosing a trial" if board.trials else "Starting"


def clock_text(board: Board) -> str:
    return f"{duration(board.seconds)} of {duration(board.standing.budget)}"
