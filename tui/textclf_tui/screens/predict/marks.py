"""The look of a word that pushes toward a label, pushes against it, or draws attention."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from textual.content import Content

from textclf_tui.widgets.text import plain
from textclf_tui.wording.reasons import LEVELS, marked, sides, signed

if TYPE_CHECKING:
    from textclf.explaining import Explanation, WordWeight

MOST_MARKS = 300  # The prompt goes through all of a line's marks for each row that it paints.
MOST_WORDS = 1000
SUMMED_WORDS = 3


class Mark(NamedTuple):
    start: int
    end: int
    style: str


def trimmed(explanation: Explanation) -> Explanation:
    """Without the faint words of a very long text, which would hold up the thread that draws."""
    if len(explanation.words) <= MOST_WORDS:
        return explanation
    attended = [word for word in explanation.words if word.attention][:MOST_WORDS]
    kept = {*explanation.strongest(MOST_WORDS), *attended}
    return replace(explanation, words=sorted(kept, key=lambda word: word.start))


def style_of(level: int, attention: bool = False) -> str:
    shade = f"{'right' if level > 0 else 'wrong'}-{abs(level)}"
    if attention:
        return f"{'bold underline ' * (level > LEVELS / 2)}$foreground on $accent {level * 11}%"
    return f"{'underline' if level > 0 else 'strike'} ${shade}-text on ${shade}"


def marks_of(explanation: Explanation, attention: bool) -> list[Mark]:
    strongest = sorted(marked(explanation, attention), key=lambda pair: -abs(pair[1]))[:MOST_MARKS]
    return sorted(Mark(word.start, word.end, style_of(level, attention)) for word, level in strongest)


def legend(explanation: Explanation, attention: bool) -> Content:
    if attention:
        return plain("attention", style_of(LEVELS, attention=True))
    toward = plain(f"toward {explanation.label}", style_of(3)).truncate(44, ellipsis=True)
    return Content.assemble(toward, " ", plain("against", style_of(-3)))


def summary(explanation: Explanation, answer: object) -> Content:
    """The strongest words in figures, which read without colour."""

    def named(word: WordWeight) -> Content:
        figure = plain(signed(word.weight), "$primary" if word.weight > 0 else "$error")
        return Content.assemble(plain(word.word[:40]).truncate(16, ellipsis=True), "\u00a0", figure)

    toward, against = sides(explanation, SUMMED_WORDS)
    words = Content("  ").join(map(named, toward + against[: SUMMED_WORDS - 1]))
    if explanation.label == answer or not words:
        return words
    return plain(explanation.label, "$muted").truncate(20, ellipsis=True) + plain(": ", "$muted") + words
