"""How the parts of a row look, in the table and wherever else they are shown."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from textual.content import Content, Span

from textclf_tui.display import shown
from textclf_tui.widgets.text import plain

if TYPE_CHECKING:
    from textclf.browsing import Browser, Pattern

Colour = Callable[[str, Sequence[str]], str]  # From a label and all the labels of its set.
NO_LABEL = "(no label)"
MATCH = "bold reverse $warning"
SEARCHED_CHARACTERS = 20_000  # How far into a text the table looks for a match to show.
# Terminals disagree on the width of joined, toned and restyled emoji, and agree on that of their parts.
_EMOJI_MODIFIERS = re.compile("[\u200d\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff]")


def steady(text: str, *, multiline: bool = False) -> str:
    """Users' text, safe to show and as wide in every terminal."""
    return shown(_EMOJI_MODIFIERS.sub("", text), multiline=multiline)


def excerpt(browser: Browser, row: int, width: int, pattern: Pattern | None = None) -> Content:
    """A line of a text: its start, or the part around its first match if that would be out of sight."""
    enough = 4 * width  # Combining marks take no room.
    text = browser.text(row, SEARCHED_CHARACTERS if pattern else enough)
    first = pattern.spans(text, most=1) if pattern else []
    if not (pattern and first):
        return Content(steady(text[:enough]))
    (begins, ends), start = first[0], 0
    if ends >= width or cell_len(text[:ends]) >= width:
        start = max(0, begins - width // 4)
    line, spans, done = "…" if start else "", [], start
    matches = pattern.spans(text, start, max(start + enough, ends))
    for begins, ends in matches:
        line += steady(text[done:begins])
        matched, done = steady(text[begins : min(ends, start + enough)]), ends
        spans.append(Span(len(line), len(line) + len(matched), MATCH))
        line += matched
    return Content(line + steady(text[done : start + enough]), spans)


def label_cell(browser: Browser, row: int, colour: Colour) -> Content:
    return labels_cell(browser.labels(row), browser.dataset.labels, colour)


def labels_cell(labels: Sequence[str] | None, every: Sequence[str], colour: Colour) -> Content:
    if not labels:
        return plain(NO_LABEL if labels is None else "(none)", "italic $muted")
    return Content(", ").join(Content.styled(steady(name), colour(name, every)) for name in labels[:20])
