"""A comparison of sessions, for people."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from textclf.comparing import Comparison, Run, wording
from textclf.comparing.outcome import Outcome, PairTest
from textclf_tui.cli.console import print_notices, print_table, say
from textclf_tui.display import MISSING, duration, percent
from textclf_tui.wording.labels import label_text

if TYPE_CHECKING:
    from textclf.comparing import Reply

MOST_CLASSES = 20


def print_comparison(
    comparison: Comparison, replies: Sequence[tuple[str, list[Reply]]], rows: int | None, curves: bool | None
) -> None:
    """The verdict comes last, where it stays on the screen."""
    outcome = comparison.outcomes[0] if comparison.outcomes else None
    say("  ".join(f"{run.letter} {run.name}" for run in comparison.runs))
    if sys.stdout.isatty() if curves is None else curves:
        from textclf_tui.cli.charts import print_curves  # It brings Textual.

        print_curves(comparison.runs)
    _print_differences(comparison)
    _print_classes(comparison, outcome)
    _print_disagreements(comparison, rows)
    _print_scores(comparison, outcome)
    if outcome:
        _print_tests(comparison, outcome)
    for text, answers in replies:
        _print_replies(comparison.runs, text, answers)
    sys.stdout.flush()
    print_notices(*comparison.notices)


def _print_differences(comparison: Comparison) -> None:
    say()
    if not comparison.differences:
        say("Their data and settings are the same.")
        return
    header = ["Differs", *(run.letter for run in comparison.runs)]
    rows = [[each.name, *(value or MISSING for value in each.values)] for each in comparison.differences]
    print_table(header, rows, text_columns=len(header))


def _print_classes(comparison: Comparison, outcome: Outcome | None) -> None:
    if not (lines := comparison.class_lines(outcome)):
        return
    listed = (
        lines if len(lines) <= MOST_CLASSES else sorted(lines, key=lambda line: -line.spread)[:MOST_CLASSES]
    )
    say()
    print_table(
        ["F1 by class", "Rows", *(run.letter for run in comparison.runs)],
        [[line.label, f"{line.support:,}", *map(percent, line.f1s)] for line in listed],
    )
    if len(listed) < len(lines):
        which = "differ most, of" if any(line.spread for line in listed) else "are the first of"
        say(f"These {which} {len(lines):,} classes; --json has them all.")


def _print_disagreements(comparison: Comparison, most: int | None) -> None:
    rows = comparison.disagreements()
    if not (comparison.pairing and (listed := rows[:most])):
        return
    say()
    say("Rows on which they disagree:")
    header = ["Label", *(run.letter for run in comparison.pairing.runs), "Text"]
    cells = [
        [
            label_text(row.label),
            *(f"{'✓' if each.right else '✗'} {label_text(each.label)}" for each in row.answers),
            row.text,
        ]
        for row in listed
    ]
    print_table(header, cells, text_columns=len(header), excerpts=True)
    if len(listed) < len(rows):
        say(f"The surest {len(listed):,} of {len(rows):,} disagreements; --rows lists more.")


def _print_scores(comparison: Comparison, outcome: Outcome | None) -> None:
    split, rows = comparison.split, []
    for each in comparison.standings(outcome):
        own, apart = each.run.scores(split), outcome and each.rows and not each.paired
        scores = (each.accuracy, each.macro_f1, own.accuracy if own else None)
        name = f"{each.run.letter} {each.run.name}{' (its own rows)' if apart else ''}"
        rows.append(
            [
                name,
                each.run.view.state,
                f"{each.rows:,}",
                *map(percent, scores),
                duration(each.run.view.seconds),
            ]
        )
    say()
    say(f"On {wording.scored_on(outcome, split)}:")
    print_table(
        ("Session", "State", "Rows", "Accuracy", "Macro-F1", "Own accuracy", "Time"),
        rows,
        text_columns=2,
        optional=("Time",),
    )


def _print_tests(comparison: Comparison, outcome: Outcome) -> None:
    """Only the fairest labels get a verdict. The others get their figures."""
    for test in outcome.tests:
        say()
        say(wording.verdict(test), bold=True)
        _print_figures(test)
    for caution in wording.cautions(outcome):
        say(caution)
    for other in comparison.outcomes[1:]:
        if tests := [test for test in other.tests if test.disagreements]:
            say()
            for test in tests:
                say(
                    f"{test.session} against {test.baseline} on {wording.scored_on(other, comparison.split)}:"
                )
                _print_figures(test)
            for caution in wording.cautions(other):
                say(caution)
    if outcome.tests:
        say()
        say(wording.noise_note(outcome, comparison.split))


def _print_figures(test: PairTest) -> None:
    for name, text in wording.figures(test).items():
        say(f"  {name:8}  {text}", hang=" " * 10)


def _print_replies(runs: Sequence[Run], text: str, replies: list[Reply]) -> None:
    rows = []
    for run, reply in zip(runs, replies, strict=True):
        answer = reply.prediction
        cells = (
            [label_text(answer.label), percent(answer.confidence), answer.warning or ""]
            if answer
            else [MISSING, "", reply.problem or ""]
        )
        rows.append([f"{run.letter} {run.name}", *cells])
    say()
    say(f"Prompt: {text}")
    print_table(("Session", "Answer", "Sure", ""), rows, text_columns=4)
