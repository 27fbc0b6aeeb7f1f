"""Turning values into text for a terminal. The command line shares this: standard library only."""

import math
import re

MISSING = "–"

_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f"  # Control characters, which start escape sequences.
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # Marks that reorder the text around them.
    "\u2028\u2029\ud800-\udfff]"
)
_LINE_BREAKS = "\n\r\u2028\u2029"
_CONTROL_PICTURES = 0x2400


def shown(text: str, *, multiline: bool = False) -> str:
    """Users' text, with everything that a terminal would obey replaced by a visible mark.

    The result is still not markup: hand it to Textual as `Content`, and to Rich as `Text`.
    """

    def mark(match: re.Match[str]) -> str:
        character = match[0]
        if character in _LINE_BREAKS:
            return "\n" if multiline else "↵"
        if character == "\t":
            return "    " if multiline else " "
        if character < " ":
            return chr(_CONTROL_PICTURES + ord(character))
        return "␡" if character == "\x7f" else "\ufffd"

    return _UNSAFE.sub(mark, text.replace("\r\n", "\n"))


def percent(x: float | None) -> str:
    return MISSING if x is None or not math.isfinite(x) else f"{x:.1%}"


def decimal(x: float | None) -> str:
    """For losses, and for scores that are not shares of rows, such as ROC-AUC."""
    return MISSING if x is None or not math.isfinite(x) else f"{x:.3f}"


def duration(seconds: float) -> str:
    """Such as 0.4s, 42s, 3m 05s or 2h 10m."""
    if not math.isfinite(seconds):
        return MISSING
    if seconds < 9.95:
        return f"{max(seconds, 0):.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"
    return f"{minutes // 60}h {minutes % 60:02}m"
