"""Scores, intervals and thresholds as text."""

from textclf.analysis.intervals import Interval
from textclf.analysis.scores import Scores
from textclf.analysis.targets import NEVER, Outcome, Target
from textclf_tui.display import MISSING, percent

MOST_DIGITS = 8


def headline_text(scores: Scores) -> str:
    accuracy = "accuracy" if scores.confusion else "exact match"
    return f"{accuracy} {percent(scores.accuracy)}, macro-F1 {percent(scores.macro_f1)}"


def percent_range(interval: Interval | None) -> str:
    """With no sign, since it stands beside a percentage."""
    return "–".join(f"{end * 100:.1f}".replace("100.0", "100") for end in interval) if interval else ""


def decimal_range(interval: Interval | None) -> str:
    """With no leading zeros, so that it is as short as a range of percentages."""
    return (
        "–".join(f"{end:.3f}".replace("1.000", "1").removeprefix("0") for end in interval) if interval else ""
    )


def threshold_text(threshold: float | None) -> str:
    """With more digits where three would round it to 0 or 1."""
    if threshold is None:
        return MISSING
    if threshold >= NEVER:
        return "never"
    digits = next((n for n in range(3, MOST_DIGITS) if 0 < round(threshold, n) < 1), 3)
    return f"{threshold:.{digits}f}"


def target_mark(outcome: Outcome | None, label: str, target: Target | None) -> str:
    """✗ where a label's target is not met, and ? where it is met on too few rows to rely on."""
    if not (outcome and target):
        return ""
    return "✗" if not outcome.meets(target, label) else "?" if outcome.is_doubtful(target, label) else ""


def target_text(target: Target | None) -> str:
    return str(target) if target and target.aim != "threshold" else ""
