"""The dark and light themes, and the colour of each label.

Backgrounds are close to neutral grey, which is what a 256-colour terminal has most shades of.
"""

import os
from collections import Counter
from collections.abc import Iterable

from textual.color import Color
from textual.theme import Theme

_DARK_LABELS = (
    "#5fafff #ffaf5f #5fd787 #ff87af #af87ff #5fd7d7 #d7d75f #ff875f #87afd7 #d787d7 #afd787 #d7af87"
)
_LIGHT_LABELS = (
    "#005fd7 #af5f00 #00875f #d7005f #8700d7 #0087af #878700 #d70000 #5f5faf #af00af #5f8700 #875f5f"
)
LABEL_COLOURS = len(_DARK_LABELS.split())


# From a few rows to all of them, for the confusion matrix. The tints survive being cut to 256 colours.
SHADES = 6
_DARK_SHADES = {
    "right": "#2a2c30 #1f2f60 #1f5080 #2560a0 #2a70c4 #2f82d7",
    "wrong": "#302a2b #4d292f #782a2f #a02c2f #c42f40 #d72f5f",
}
_LIGHT_SHADES = {
    "right": "#dfe8f8 #d0dfff #afd0ff #87afff #2f72d7 #005fd7",
    "wrong": "#e8e2e2 #ffd2d2 #ffafaf #ff8791 #d73a5f #d7005f",
}


def _shade_variables(ramps: dict[str, str]) -> dict[str, str]:
    variables = {}
    for name, ramp in ramps.items():
        for depth, shade in enumerate(ramp.split()):
            variables[f"{name}-{depth}"] = shade
            variables[f"{name}-{depth}-text"] = (
                "#000000" if Color.parse(shade).brightness > 0.52 else "#ffffff"
            )
    return variables


def _variables(labels: str, *, muted: str, line: str, cursor: str) -> dict[str, str]:
    return {f"label-{index}": colour for index, colour in enumerate(labels.split())} | {
        "muted": muted,  # Secondary text.
        "line": line,  # Idle borders, axes and the empty part of a bar.
        "cursor": cursor,  # Behind the selected row.
        "block-cursor-background": cursor,
        "block-cursor-blurred-background": cursor,
        "scrollbar": line,
        "scrollbar-hover": muted,
        "scrollbar-active": muted,
    }


DARK = Theme(
    name="textclf-dark",
    dark=True,
    primary="#87afff",
    secondary="#5fd7d7",
    accent="#ffaf5f",
    success="#5fd787",
    warning="#ffd75f",
    error="#ff5f87",
    foreground="#e2e3e6",
    background="#141518",
    surface="#1e1f23",
    panel="#2a2b30",
    variables=_variables(_DARK_LABELS, muted="#93969e", line="#40424a", cursor="#363840")
    | _shade_variables(_DARK_SHADES)
    | {"block-cursor-foreground": "#ffffff"},
)
LIGHT = Theme(
    name="textclf-light",
    dark=False,
    primary="#005fd7",
    secondary="#008787",
    accent="#af5f00",
    success="#00875f",
    warning="#875f00",
    error="#d7005f",
    foreground="#222328",
    background="#fafafa",
    surface="#eeeeee",
    panel="#e2e2e2",
    variables=_variables(_LIGHT_LABELS, muted="#64666d", line="#c4c5c8", cursor="#dadadc")
    | _shade_variables(_LIGHT_SHADES)
    | {"block-cursor-foreground": "#000000"},
)


def starting_theme() -> Theme:
    """Light where TEXTCLF_THEME says so, or else where the terminal reports a white background."""
    asked = os.environ.get("TEXTCLF_THEME")
    on_white = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
    return LIGHT if asked == "light" or (on_white and asked != "dark") else DARK


def has_braille() -> bool:
    """No terminal says what its font has, but the Linux console's is known to lack it."""
    return os.environ.get("TEXTCLF_CHARTS", "plain" if os.environ.get("TERM") == "linux" else "") != "plain"


class LabelColours:
    """A label keeps the colour that it was first given, on every screen and in every run."""

    def __init__(self) -> None:
        self._slots: dict[str, int] = {}

    def __call__(self, label: str, labels: Iterable[str]) -> str:
        """The colour of one of a set's labels, as a theme variable for a `Content` style."""
        if label not in self._slots:
            self._assign(sorted({label, *labels}))
        return f"$label-{self._slots[label]}"

    def _assign(self, labels: list[str]) -> None:
        used = Counter(self._slots[label] for label in labels if label in self._slots)
        for label in labels:
            if label not in self._slots:
                self._slots[label] = slot = min(range(LABEL_COLOURS), key=used.__getitem__)
                used[slot] += 1
