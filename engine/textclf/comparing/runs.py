"""The runs that are compared, each as its log had it at one moment."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from textclf.analysis.scores import Scores
from textclf.errors import SessionError
from textclf.sessions import Listing, RunView, Session, Timeline
from textclf.sessions.events import EpochEnded, Progress, Refitted, SplitName

MOST_RUNS = len(ascii_uppercase)


@dataclass(frozen=True, eq=False)
class Run:
    letter: str  # Stands for it in charts and narrow tables.
    name: str  # No other run of the comparison has it.
    session: Session
    view: RunView
    progress_seconds: list[float]  # When each of `view.progress` came, since the run began.
    epoch_seconds: list[float]
    refitted: bool  # Whether its model went on to learn from the validation rows.

    def scores(self, split: SplitName) -> Scores | None:
        """As the run reported them, on its own rows and labels."""
        return self.view.test if split == "test" else self.view.best.validation if self.view.best else None

    def has_rows(self, split: SplitName) -> bool:
        """A resumed run still has its old test file, so the log is asked too."""
        return bool(self.scores(split)) and self.session.predictions_file(split).exists()


class Lineup:
    """Follows the logs of some sessions. One that is named again counts once."""

    def __init__(self, sessions: Iterable[Session]) -> None:
        given = list(sessions)
        distinct = list({session.path.resolve(): session for session in given}.values())
        if len(distinct) < 2:
            cause = f"each one named is {given[0].name}" if given[1:] else "it takes two sessions or more"
            raise SessionError("Nothing to compare", cause, "`textclf-tui sessions` lists them.")
        if len(distinct) > MOST_RUNS:
            raise SessionError("Too many sessions", f"{len(distinct)}", f"Compare up to {MOST_RUNS}.")
        self._timelines = [Timeline(session) for session in distinct]
        self.runs = [
            _run(letter, name, timeline)
            for letter, name, timeline in zip(
                ascii_uppercase, _names(distinct), self._timelines, strict=False
            )
        ]

    def refresh(self) -> bool:
        """Catch up with the logs, and say whether any had news. A run without any stays the same object."""
        before = self.runs
        self.runs = [
            _run(run.letter, run.name, timeline) if timeline.refresh() else run
            for run, timeline in zip(before, self._timelines, strict=True)
        ]
        return self.runs != before


def nearest_on_same_data(listings: Sequence[Listing], chosen: Listing) -> Listing | None:
    """The run that `chosen` most likely set out to beat: the one before it, or failing that the next."""
    others = [
        each
        for each in listings
        if each.data_name == chosen.data_name
        and each.session.path != chosen.session.path
        and not each.problem
    ]
    return min(
        others,
        key=lambda each: (
            each.status.best_epoch is None,
            each.created > chosen.created,
            abs(each.created - chosen.created),
        ),
        default=None,
    )


def _run(letter: str, name: str, timeline: Timeline) -> Run:
    reports, epochs, refits = (list(timeline.clocks(kind)) for kind in (Progress, EpochEnded, Refitted))
    return Run(letter, name, timeline.session, timeline.view(), reports, epochs, bool(refits))


def _names(sessions: Sequence[Session]) -> list[str]:
    """Each with as much of its path as tells it from the others."""
    names = [session.name for session in sessions]
    for depth in range(2, max(len(session.path.parts) for session in sessions) + 1):
        uses = Counter(names)
        names = [
            name if uses[name] == 1 else "/".join(session.path.parts[-depth:])
            for name, session in zip(names, sessions, strict=True)
        ]
    return names
