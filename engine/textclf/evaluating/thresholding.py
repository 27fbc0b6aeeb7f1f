"""Choosing a session's thresholds on its validation rows, and reporting what they do."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from textclf.analysis import aiming
from textclf.analysis.decision import Decision
from textclf.analysis.metrics import outcome
from textclf.analysis.problem import place_of_label
from textclf.analysis.targets import NEVER, Outcome, Target, ThresholdReport
from textclf.errors import SessionError, SettingsError
from textclf.phrases import listing
from textclf.sessions.checkpoint import read_checkpoint
from textclf.sessions.events import SplitName
from textclf.sessions.rows import NoRowsError, ScoredRows, kept_rows
from textclf.sessions.session import Session
from textclf.sessions.thresholds import OUTDATED, SavedThresholds, read_thresholds, write_thresholds

MOST_NAMED = 6


class NewCheckpointError(SessionError):
    """The run has replaced the checkpoint that the thresholds were being chosen for."""


@dataclass(frozen=True)
class Choice:
    """Thresholds, with the target that each was chosen for."""

    decision: Decision
    targets: dict[str, Target] = field(default_factory=dict)


class Thresholds:
    """`saved` is what `predict` follows: the same as `trained` until something is saved."""

    def __init__(self, session: Session) -> None:
        checkpoint = read_checkpoint(session)
        self.session, self.card, self._digest = session, checkpoint.card, checkpoint.digest()
        self.trained = self.saved = Choice(self.card.decision)
        self.outdated: SavedThresholds | None = None
        if stored := read_thresholds(session):
            decision = stored.applied_to(self.card.decision, self._digest)
            self.saved = Choice(decision, stored.targets) if decision else self.trained
            self.outdated = None if decision else stored

    @cached_property
    def validation(self) -> ScoredRows:
        return kept_rows(self.session, "validation", self.card)

    def choose(self, target: Target, labels: Sequence[str] = (), start: Choice | None = None) -> Choice:
        """For some labels, while the others stay as in `start` or as saved. Nothing is saved yet.

        With no labels it is for all, but a binary task's recall or threshold is for its positive class.
        """
        start, problem = start or self.saved, self.card.decision.problem
        places = sorted({place_of_label(label, problem.labels) for label in labels})
        if target.aim == "coverage" and 0 < len(places) < len(problem.labels):
            raise SettingsError("Coverage is of all labels together", advice="Give it for no single label.")
        if not places and problem.positive is not None and target.aim in ("recall", "threshold"):
            places = [problem.labels.index(problem.positive)]
        places = places or list(range(len(problem.labels)))
        kept = {} if problem.task == "binary" else start.targets
        names = [problem.labels[place] for place in places]
        choice = Choice(self._aimed(start.decision, target, places), kept | dict.fromkeys(names, target))
        if target.aim != "threshold":
            reached = self.on_validation(choice)
            if not any(reached.meets(target, name) for name in names):
                raise self._out_of_reach(target, names, reached)
        return choice

    def save(self, choice: Choice) -> None:
        if self.session.is_running():
            cause = f"{self.session.name} is running, and a better checkpoint would outdate its thresholds"
            raise SessionError("Session in use", cause, "Wait for its end, or stop it.")
        if read_checkpoint(self.session).digest() != self._digest:
            raise NewCheckpointError(
                "New checkpoint", "these thresholds are for the last one", "Choose them again."
            )
        thresholds = _by_label(choice.decision)
        stored = SavedThresholds(checkpoint=self._digest, thresholds=thresholds or {}, targets=choice.targets)
        write_thresholds(self.session, stored if thresholds else None)
        self.saved, self.outdated = choice if thresholds else self.trained, None

    def on_validation(self, choice: Choice) -> Outcome:
        return outcome(choice.decision, self.validation.probabilities, self.validation.truth)

    def report(self, choice: Choice | None = None, test: ScoredRows | None = None) -> ThresholdReport:
        """Of a choice, or of what is saved. The test rows, the session's unless given, only inform."""
        choice = choice or self.saved
        on_validation, on_test = self._outcome(choice, "validation"), self._outcome(choice, "test", test)
        notices = doubts(choice, on_validation) if on_validation else []
        if choice is self.saved and self.outdated:
            state, targets, notices = "outdated", self.outdated.targets, [OUTDATED]
        else:
            state = "trained" if choice is self.trained else "saved" if choice is self.saved else "unsaved"
            targets = choice.targets
        return ThresholdReport(
            state=state,
            thresholds=_by_label(choice.decision),
            targets=targets,
            validation=on_validation,
            test=on_test,
            notices=notices,
        )

    def _aimed(self, decision: Decision, target: Target, places: list[int]) -> Decision:
        if target.aim == "threshold":
            return aiming.with_value(decision, target.value, places)
        rows = self.validation
        if target.aim == "coverage":
            return aiming.for_coverage(decision, target.value, rows.probabilities)
        return aiming.for_each_label(decision, target, places, rows.probabilities, rows.truth.targets)

    def _outcome(self, choice: Choice, split: SplitName, rows: ScoredRows | None = None) -> Outcome | None:
        try:
            if split == "validation":
                return self.on_validation(choice)
            rows = rows or kept_rows(self.session, split, self.card)
        except NoRowsError:
            return None
        return outcome(choice.decision, rows.probabilities, rows.truth)

    def _out_of_reach(self, target: Target, names: list[str], reached: Outcome) -> SettingsError:
        cause = f"no threshold gives {listing(names, 'or', MOST_NAMED)} {target} on enough validation rows"
        advice = "Ask for less, or train on more rows."
        if target.aim == "recall" and (most := max(reached.reached(target, name) or 0 for name in names)):
            cause = f"{listing(names, 'and', MOST_NAMED)} can reach {most:.1%} recall at most"
            advice = "A more probable label wins whatever the threshold: raise its own, or ask for less."
        return SettingsError("Target out of reach", cause, advice)


def change_thresholds(
    session: Session,
    target: Target | None = None,
    labels: Sequence[str] = (),
    *,
    save: bool = True,
    clear: bool = False,
) -> ThresholdReport:
    """Choose thresholds on validation and save them, or clear them even if damaged, or just report them."""
    if clear and save:
        write_thresholds(session, None)
    thresholds = Thresholds(session)
    if target is None:
        return thresholds.report()
    choice = thresholds.choose(target, labels)
    if save:
        thresholds.save(choice)
    return thresholds.report(choice)


def doubts(choice: Choice, validation: Outcome) -> list[str]:
    """Which targets are not met, and which rest on too few rows."""
    notices = []
    for target in dict.fromkeys(choice.targets.values()):
        labels = [label for label, own in choice.targets.items() if own == target]
        missed = [label for label in labels if not validation.meets(target, label)]
        withheld = [label for label in missed if validation.per_class[label].threshold == NEVER]
        groups = {
            "cannot be met, so the model will never give {}": withheld,
            "is not met on validation for {}": [label for label in missed if label not in withheld],
            "rests on too few validation rows to rely on for {}": [
                label for label in labels if validation.is_doubtful(target, label)
            ],
        }
        for wording, named in groups.items():
            if named:
                names = "new data" if target.aim == "coverage" else listing(named, most=MOST_NAMED)
                notices.append(f"{target} {wording.format(names)}.")
    return notices


def _by_label(decision: Decision) -> dict[str, float] | None:
    thresholds = decision.thresholds
    return dict(zip(decision.problem.labels, thresholds, strict=True)) if thresholds else None
