"""How states and scores are worded, wherever they appear."""

from textual.content import Content

from textclf.sessions import RunView
from textclf.sessions.events import ACTIVE_STATES, State
from textclf_tui.display import decimal, percent
from textclf_tui.widgets.text import ending, plain
from textclf_tui.wording.runs import is_preparing

SHORTEST_NAME = 4
STATE_LOOKS: dict[State, tuple[str, str]] = {
    "queued": ("○", "$muted"),
    "running": ("●", "$primary"),
    "paused": ("‖", "$warning"),
    "finished": ("✓", "$success"),
    "stopped": ("■", "$accent"),
    "failed": ("✗", "$error"),
    "interrupted": ("!", "$warning"),
}
METRIC_NAMES = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "roc_auc": "ROC-AUC",
    "average_precision": "avg precision",
    "loss": "loss",
}


def state_badge(state: State, wording: str = "") -> Content:
    symbol, colour = STATE_LOOKS[state]
    return plain(f"{symbol} {wording or state}", colour)


def run_badge(view: RunView) -> Content:
    """A running run says what it is busy with."""
    return state_badge(
        view.state, view.phase.partition(" ")[0].strip(",").lower() if view.state == "running" else ""
    )


def run_status(name: str, view: RunView, width: int) -> Content:
    """The open run in a few words. Where room is short its state's word goes, and then its name's start."""
    badge = run_badge(view)
    has_share = view.state in ACTIVE_STATES and view.started and not is_preparing(view)
    done = plain(f" {share_done(view):.0%}" if has_share else "")
    if (whole := plain(f"{name}  ", "$muted") + badge + done).cell_length <= width:
        return whole
    short = badge[:1] + done
    room = width - short.cell_length - 1
    return plain(f"{ending(name, room)} ", "$muted") + short if room >= SHORTEST_NAME else short


def share_done(view: RunView) -> float:
    """A run that stopped early has done all that it had to."""
    if view.state == "running" and view.phase_share is not None:
        return view.phase_share
    return 1 if view.state == "finished" else view.step / max(view.total_steps, 1)


def metric_value(metric: str, value: float | None) -> str:
    return percent(value) if metric in ("accuracy", "macro_f1") else decimal(value)
