"""How the app and `predict` put the reasons for an answer into words: weights and thresholds."""

from __future__ import annotations

from math import ceil
from typing import TYPE_CHECKING

from textclf_tui.wording.scores import threshold_text

if TYPE_CHECKING:
    from textclf.explaining import Explanation, WordWeight
    from textclf.prediction import Model

LEVELS = 5
FAINTEST = 0.08  # Of the strongest. A word under this gets no mark.
LEAST_FULL_WEIGHT = 0.5  # So that a text in which nothing matters much is not marked as if something did.


def signed(weight: float) -> str:
    return f"{weight:+.2f}"


def marked(explanation: Explanation, attention: bool = False) -> list[tuple[WordWeight, int]]:
    """The words that matter, in order, each with a level up to LEVELS that is negative against the label."""
    values = [(word.attention or 0) if attention else word.weight for word in explanation.words]
    full = max([1e-9 if attention else LEAST_FULL_WEIGHT, *map(abs, values)])
    shares = ((word, value / full) for word, value in zip(explanation.words, values, strict=True))
    return [(word, ceil(abs(s) * LEVELS) * (1 if s > 0 else -1)) for word, s in shares if abs(s) >= FAINTEST]


def sides(explanation: Explanation, count: int) -> tuple[list[WordWeight], list[WordWeight]]:
    """The strongest words toward the label, and against it."""
    words = sorted((word for word, _ in marked(explanation)), key=lambda word: -abs(word.weight))
    return [word for word in words if word.weight > 0][:count], [w for w in words if w.weight < 0][:count]


def unread_note(explanation: Explanation) -> str:
    count = explanation.unread
    return f"{count:,} {'word lies' if count == 1 else 'words lie'} past the model's cut" if count else ""


def thresholds_of(model: Model) -> dict[str, float]:
    """Empty where the model has none."""
    return dict(zip(model.labels, model.decision.thresholds or (), strict=False))


def threshold_percent(threshold: float) -> str:
    """To stand beside a probability."""
    text = threshold_text(threshold)
    return f"{threshold:.{len(text) - 4}%}" if text[0].isdigit() else text
