"""The whole comparison of some sessions: which of them can be paired, on which split, and how they did."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from textclf.analysis.scores import ClassScores
from textclf.cancelling import Cancelled, stop_if
from textclf.comparing.answer_sheet import AnswerSheet, read_sheet
from textclf.comparing.differences import Difference, find_differences
from textclf.comparing.disagreements import Disagreement, Disagreements, Kind
from textclf.comparing.outcome import ClassResult, Outcome, judge
from textclf.comparing.pairing import FEWEST_ROWS, Pairing, UnpairedError, pair
from textclf.comparing.runs import Lineup, Run
from textclf.errors import SessionError, TextclfError
from textclf.phrases import counted
from textclf.sessions import Session
from textclf.sessions.events import ACTIVE_STATES, SplitName


@dataclass(frozen=True)
class Standing:
    """A run's scores on the shared rows or, if it is not `paired`, on its own."""

    run: Run
    paired: bool
    rows: int = 0
    accuracy: float | None = None
    macro_f1: float | None = None
    per_class: Mapping[str, ClassResult | ClassScores] = field(default_factory=dict)


@dataclass(frozen=True)
class ClassLine:
    label: str
    support: int
    f1s: list[float | None]  # For each run.

    @property
    def spread(self) -> float:
        known = [f1 for f1 in self.f1s if f1 is not None]
        return max(known) - min(known) if known else 0


@dataclass(frozen=True, eq=False)
class Comparison:
    runs: list[Run]  # The first is the baseline.
    differences: list[Difference]
    split: SplitName
    pairing: Pairing | None  # None where no two runs were scored on rows that they share.
    outcomes: list[Outcome]  # One for each choice of labels, the fairest first. Empty without a pairing.
    notices: list[str]

    def standings(self, outcome: Outcome | None) -> list[Standing]:
        results = {each.session: each for each in outcome.scores} if outcome else {}
        standings = []
        for run in self.runs:
            if outcome and (paired := results.get(run.name)):
                scores = paired.accuracy, paired.macro_f1, paired.per_class
                standings.append(Standing(run, True, outcome.rows, *scores))
            elif own := run.scores(self.split):
                standings.append(Standing(run, False, own.rows, own.accuracy, own.macro_f1, own.per_class))
            else:
                standings.append(Standing(run, False))
        return standings

    def class_lines(self, outcome: Outcome | None) -> list[ClassLine]:
        """Each class's F1 in every run. Its rows are counted in the first run that is scored on it."""
        standings = self.standings(outcome)
        supports: dict[str, int] = {}
        for standing in sorted(standings, key=lambda standing: not standing.paired):
            supports |= {name: s.support for name, s in standing.per_class.items() if name not in supports}
        return [
            ClassLine(
                name, support, [s.per_class[name].f1 if name in s.per_class else None for s in standings]
            )
            for name, support in supports.items()
        ]

    def common_labels(self, run: str, label: str | list[str] | None) -> frozenset[str]:
        """A run's answer in terms that allow for renamed and merged classes."""
        names = self.pairing.common_names.get(run, {}) if self.pairing else {}
        return frozenset(
            names.get(each, each) for each in ([label] if isinstance(label, str) else label or [])
        )

    def disagreements(self, outcome: Outcome | None = None, kind: Kind = "all") -> Sequence[Disagreement]:
        if not self.pairing:
            return []
        return Disagreements(self.pairing, (outcome or self.outcomes[0]).labels, kind)


def compare_sessions(sessions: Iterable[Session]) -> Comparison:
    """Compare sessions as they stand now, with the first as the baseline. It loads no model."""
    if len(given := list(sessions)) < 2:
        raise SessionError("Nothing to compare", advice="Name two sessions or more.")
    return compare_runs(Lineup(given).runs)


def compare_runs(runs: Sequence[Run], cancelled: Cancelled = None) -> Comparison:
    with_rows = [run for run in runs if run.has_rows("validation") or run.has_rows("test")]
    notices = [notice for run in runs if (notice := _caveat(run, run in with_rows))]
    # Runs with no rows have only their own scores to show, and those need a split that all have.
    scored = with_rows if with_rows[1:] else [run for run in runs if run.view.best]
    untested = [run.name for run in scored if not (run.has_rows("test") if with_rows[1:] else run.view.test)]
    split: SplitName = "validation" if untested or not scored else "test"
    if untested and len(untested) < len(scored):
        notices.append(f"Validation rows are used, since there is no test score for {', '.join(untested)}.")
    sheets = []
    for run in with_rows if with_rows[1:] else ():
        stop_if(cancelled)
        try:
            sheets.append(read_sheet(run, split))
        except TextclfError as error:
            notices.append(f"{run.name} is not paired with the others. {error}")
    pairing, left_out = _largest_pairing(sheets, cancelled)
    outcomes = [judge(pairing, choice, cancelled) for choice in pairing.labels] if pairing else []
    outcomes.sort(key=lambda outcome: not outcome.tests)
    notices += [*left_out, *(pairing.notices if pairing else ())]
    return Comparison(list(runs), find_differences(runs), split, pairing, outcomes, notices)


def _largest_pairing(sheets: list[AnswerSheet], cancelled: Cancelled) -> tuple[Pairing | None, list[str]]:
    """One run on other data must not cost the rest their test. Also says who was left out, and why."""

    @cache
    def attempt(*group: AnswerSheet) -> Pairing | str:
        stop_if(cancelled)
        try:
            return pair(group)
        except UnpairedError as error:
            return str(error)

    def shares(least: int, *group: AnswerSheet) -> bool:
        return isinstance(pairing := attempt(*group), Pairing) and len(pairing.text_rows) >= least

    def largest(least: int) -> list[AnswerSheet]:
        if shares(least, *sheets):
            return sheets
        groups: list[list[AnswerSheet]] = []
        for sheet in sheets:
            if not (home := next((group for group in groups if shares(least, *group, sheet)), None)):
                groups.append(home := [])
            home.append(sheet)
        return max(groups, key=len)

    def reason(result: Pairing | str) -> str:
        return (
            result if isinstance(result, str) else f"they share only {counted(len(result.text_rows), 'row')}"
        )

    if len(sheets) < 2:
        return None, []
    group = testable if (testable := largest(FEWEST_ROWS))[1:] else largest(1)
    names = ", ".join(sheet.run.name for sheet in group)
    pairing = attempt(*group) if group[1:] else None
    return pairing if isinstance(pairing, Pairing) else None, [
        f"{sheet.run.name} cannot be tested against {names}: {reason(attempt(*group, sheet))}."
        for sheet in sheets
        if sheet not in group
    ]


def _caveat(run: Run, has_rows: bool) -> str | None:
    state, best = run.view.state, run.view.best
    if not best:
        return f"{run.name} has no scores" + (
            " yet." if state in ACTIVE_STATES else ": it ended before its first epoch."
        )
    if not has_rows:
        return f"{run.name} kept its curves and scores but not its rows, so it cannot be tested."
    if state in ACTIVE_STATES:
        return f"{run.name} is still {state}; its scores are from its best epoch so far, {best.epoch}."
    return (
        None
        if state == "finished"
        else f"{run.name} did not finish ({state}); its scores are from epoch {best.epoch}."
    )
