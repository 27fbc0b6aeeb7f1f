"""What `predict --explain` and `--similar` add to each answer: as lines, as JSON or as columns."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

import click
import pyarrow as pa
from rich.cells import cell_len

from textclf import explaining
from textclf.phrases import clip
from textclf_tui.cli.console import fitted, print_notices, width_of
from textclf_tui.cli.layout import LEAST_TEXT_WIDTH, cut
from textclf_tui.display import percent, shown
from textclf_tui.wording.labels import label_text
from textclf_tui.wording.reasons import (
    LEVELS,
    marked,
    sides,
    signed,
    threshold_percent,
    thresholds_of,
    unread_note,
)

if TYPE_CHECKING:
    from textclf.explaining import Explanation, Neighbour
    from textclf.prediction import Predictor

SHOWN_WORDS = 5
PART_TEXTS = 128  # Printed as they are ready: with an encoder, a whole batch would take minutes.
_WORD = pa.struct(
    {
        "word": pa.string(),
        "start": pa.int64(),
        "end": pa.int64(),
        "weight": pa.float64(),
        "attention": pa.float64(),
    }
)


@dataclass(frozen=True)
class Reason:
    explanation: Explanation | None
    threshold: float | None  # Of the label explained.
    similar: list[Neighbour] | None

    def record(self) -> dict[str, Any]:
        record = self.explanation.record() if self.explanation else {}
        if self.threshold is not None:
            record["explained_threshold"] = self.threshold
        if self.similar is not None:
            record["similar"] = [neighbour.record() for neighbour in self.similar]
        return record

    def lines(self) -> str:
        lines = list(_explained(self.explanation, self.threshold)) if self.explanation else []
        if self.similar is not None:
            lines += (
                map(_neighbour_line, self.similar) if self.similar else ["  similar: no row shares a word"]
            )
        return "".join(f"{line}\n" for line in lines)


class Reasons:
    def __init__(self, predictor: Predictor, explain: bool, label: str | None, similar: int | None) -> None:
        self._predictor, self._label, self._similar = predictor, label, similar or 0
        self._explains = explain or label is not None
        self._thresholds = thresholds_of(predictor)
        explaining.explain(predictor, [], label)  # A wrong label is refused before any input is awaited.
        self._neighbours = explaining.Neighbours(predictor) if similar else None
        if self._neighbours is not None:
            print_notices(self._neighbours.notice)

    def in_parts(self, texts: list[str]) -> Iterator[list[Reason]]:
        for start in range(0, len(texts), PART_TEXTS):
            part, neighbours = texts[start : start + PART_TEXTS], self._neighbours
            neither = [None] * len(part)
            explanations = (
                explaining.explain(self._predictor, part, self._label) if self._explains else neither
            )
            similar = neither if neighbours is None else neighbours.nearest(part, self._similar)
            yield [
                Reason(explanation, self._thresholds.get(explanation.label) if explanation else None, rows)
                for explanation, rows in zip(explanations, similar, strict=True)
            ]

    def beside(self, table: pa.Table, texts: list[str]) -> pa.Table:
        """With a number after any of our names that the table has already."""
        records = [reason.record() for part in self.in_parts(texts) for reason in part]
        for name, kind in self._columns().items():
            free = next(
                n for n in (name + f"_{i}" * (i > 1) for i in count(1)) if n not in table.column_names
            )
            table = table.append_column(free, pa.array([record[name] for record in records], kind))
        return table

    def _columns(self) -> dict[str, Any]:
        columns = {"explained_label": pa.string(), "explanation": pa.list_(_WORD)} if self._explains else {}
        if self._similar:
            label = pa.list_(pa.string()) if self._predictor.task == "multilabel" else pa.string()
            fields = {"text": pa.string(), "label": label, "similarity": pa.float64()}
            columns["similar"] = pa.list_(pa.struct(fields | {"split": pa.string(), "row": pa.int64()}))
        return columns


def _explained(explanation: Explanation, threshold: float | None) -> Iterator[str]:
    if not explanation.words:
        return
    yield fitted(f"  {_marked_text(explanation)}", sys.stdout)
    needed = "" if threshold is None else f" (threshold {threshold_percent(threshold)})"
    headings = f"toward {explanation.label}{needed}", "against"
    for heading, words in zip(headings, sides(explanation, SHOWN_WORDS), strict=True):
        listed = "  ".join(f"{clip(word.word, 40)} {signed(word.weight)}" for word in words)
        yield _listed_line(heading, listed or "no word")
    if explanation.has_attention:
        words = sorted(explanation.words, key=lambda word: -(word.attention or 0))[:SHOWN_WORDS]
        yield _listed_line(
            "attention", "  ".join(f"{clip(w.word, 40)} {percent(w.attention)}" for w in words)
        )
    if explanation.unread:
        yield f"  {unread_note(explanation)}"


def _listed_line(heading: str, listed: str) -> str:
    """A word stays on one line with its figure."""
    return fitted(shown(f"  {heading}: {listed}"), sys.stdout, hang="  ", at="  ")


def _marked_text(explanation: Explanation) -> str:
    """In colour for a person, and else with each weight that matters after its word."""
    text, coloured = explanation.text, sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    parts, done = [], 0
    for word, level in marked(explanation):
        typed, toward = shown(word.word), level > 0
        if coloured:
            colour, strong = "bright_blue" if toward else "red", abs(level) > LEVELS / 2
            typed = click.style(typed, colour, bold=strong, underline=toward, strikethrough=not toward)
        parts += [shown(text[done : word.start]), typed if coloured else f"{typed}[{signed(word.weight)}]"]
        done = word.end
    return "".join([*parts, shown(text[done:])])


def _neighbour_line(row: Neighbour) -> str:
    where = f"row {row.row:,}" if row.row else row.split
    start, width = (
        shown(f"  similar {row.similarity:.2f}  {label_text(row.label)}  ({where})"),
        width_of(sys.stdout),
    )
    if width is None:
        return f"{start}  {shown(row.text)}"
    if (room := width - cell_len(start) - 2) >= LEAST_TEXT_WIDTH:
        return f"{start}  {cut(row.text, room)}"
    return f"{fitted(start, sys.stdout, hang='  ')}\n    {cut(row.text, max(width - 4, LEAST_TEXT_WIDTH))}"
