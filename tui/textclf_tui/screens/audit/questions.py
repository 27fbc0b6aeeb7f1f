"""What the picker asks: labels for some rows, and changes to the classes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from textclf.phrases import clip, counted
from textclf_tui.display import percent
from textclf_tui.screens.audit.picker import Question
from textclf_tui.screens.audit.wording import Wording
from textclf_tui.screens.menu import Entry

if TYPE_CHECKING:
    from textclf.data.arrays import Indices

Make = Callable[[Callable[[], object]], object]  # Runs an edit, and shows what came of it.
# It opens all the same, or a name typed ahead would run as commands.
NOTHING_TO_LABEL = Question("No row to label", [], "changes nothing")


def labels_for(wording: Wording, rows: Indices, make: Make) -> Question:
    """The likeliest classes come first, after those that multi-label rows have."""
    review, single = wording.review, len(rows) == 1
    opinion = review.opinion(int(rows[0])) if single else None
    chances = dict(opinion.likeliest) if opinion else {}
    counts = review.class_counts(rows)
    multilabel = review.labelling.multilabel
    names = sorted(counts, key=lambda name: (multilabel and not counts[name], -chances.get(name, -1)))
    entries = [
        Entry(name, name, f"{percent(chances[name]):>6}" if name in chances else "", wording.colour(name))
        for name in names
    ]
    heading = f"Label row {rows[0] + 1:,}" if single else f"Label {counted(len(rows), 'row')}"
    held_out = 0 if single else review.held_out(rows)
    ask = partial(Question, heading, entries, "new class", note=f"{held_out:,} held out" * bool(held_out))
    if not multilabel:
        return ask(chosen=lambda name: make(partial(review.label, rows, [name])))

    def toggled(changes: dict[str, bool]) -> None:
        if single:
            labels = [name for name, on in (counts | changes).items() if on]
            make(partial(review.label, rows, labels))
        elif changes:
            make(partial(review.toggle, rows, changes))

    ticks = {name: count == len(rows) or None for name, count in counts.items() if count}
    return ask(toggled=toggled, ticks=ticks)


def which_class(wording: Wording, chosen: Callable[[str], object]) -> Question:
    return Question("Classes", _classes(wording), "create it", chosen, note="Pick one to rename or merge")


def new_name(wording: Wording, old: str, chosen: Callable[[str], object]) -> Question:
    others = [entry for entry in _classes(wording) if entry.value != old]
    heading, note = f"Rename or merge {clip(old, 24)}", "Type a name, or pick a class"
    return Question(heading, others, "new name", chosen, new_first=True, note=note)


def _classes(wording: Wording) -> list[Entry]:
    counts = wording.review.class_counts()
    digits = len(f"{max(counts.values(), default=0):,}")
    return [Entry(name, name, f"{count:>{digits},}", wording.colour(name)) for name, count in counts.items()]
