"""How a search and its trials are worded."""

from collections.abc import Mapping

from textclf.settings import MODELS, as_typed
from textclf.tuning.board import Board, Trial, merit
from textclf.tuning.ranking import CLEAR_GAP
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
    return _gap_text(board, trial.score - default.score)


def passed_over_text(board: Board, trial: Trial) -> str:
    """Why a trial that scores better than the leader does not lead. Empty for any other."""
    metric, leader = board.standing.metric, board.leader
    lead = merit(metric, trial.score) - merit(metric, leader.score) if leader else 0
    if trial.state == "running" or not lead > 0:
        return ""
    if trial.state in ("failed", "pruned"):
        reason = "it failed" if trial.state == "failed" else "it was pruned"
    elif trial.number == 1:
        reason = "its model was not asked for"
    elif trial.state == "cut" and "torch" not in MODELS[trial.model].traits:
        reason = f"{trial.model} must finish to win"
    elif trial.state == "cut" and lead <= CLEAR_GAP:
        reason = f"one cut short must lead by {_gap_text(board, CLEAR_GAP).lstrip('+')}"
    elif board.is_live and board.current is None and trial.number == max(board.trials):
        return ""  # Its test is being timed, and it may yet lead.
    else:
        reason = "it left no time for its test"
    return f"Trial {trial.number} scored better, but {reason}"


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


def _gap_text(board: Board, gap: float) -> str:
    return f"{100 * gap:+.2f}" if board.standing.metric in _IN_PERCENT else f"{gap:+.4f}"
