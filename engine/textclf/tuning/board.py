"""A search's log, and the leaderboard that is read from it. Screens know a search only through this."""

import time
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from textclf.sessions.events import ACTIVE_STATES, Failure, State, Timed
from textclf.sessions.files import LogReader
from textclf.sessions.session import SEARCH_LOG, Session

TrialState = Literal["running", "finished", "pruned", "cut", "failed"]


class Trial(Timed):
    """A trial as it stood. Each record replaces the earlier ones of its number."""

    kind: Literal["trial"] = "trial"
    number: int  # From 1, which is the default model with its default settings.
    model: str
    settings: dict[str, Any]  # Those that the search chose.
    state: TrialState = "running"
    score: float | None = None  # On validation, at its best epoch.
    seconds: float = 0
    note: str = ""  # What it is busy with, or why it failed.

    @property
    def name(self) -> str:
        return f"{self.number:03}-{self.model}"


class Standing(Timed):
    """The search as it stood. Each record replaces the earlier ones."""

    kind: Literal["search"] = "search"
    state: State = "queued"
    budget: float = 0
    metric: str = "macro_f1"
    began: float | None = None  # When its budget began to run.
    leader: int = 1  # The trial that has the winner's folder.
    phase: str = ""  # What it is busy with between trials.
    notices: tuple[str, ...] = ()
    failure: Failure | None = None


_RECORD: TypeAdapter[Trial | Standing] = TypeAdapter(Annotated[Trial | Standing, Field(discriminator="kind")])


def merit(metric: str, score: float | None) -> float:
    """A score turned so that higher is better."""
    return float("-inf") if score is None else -score if metric == "loss" else score


class Board:
    """The search that a session has won, or is leading."""

    def __init__(self, winner: Session) -> None:
        self.winner = winner
        self.standing = Standing()
        self.trials: dict[int, Trial] = {}
        self._log = LogReader(winner.trials_folder / SEARCH_LOG, _RECORD)
        self._is_held = False
        self._last_time = 0.0
        self.refresh()

    @staticmethod
    def around(session: Session) -> "Board | None":
        """The search that it was a trial of, if that is still beside it."""
        winner = session.winner() or session
        return Board(winner) if winner.has_trials() else None

    def refresh(self) -> bool:
        """Read what has been written since the last call, and say whether anything changed."""
        was_held, self._is_held = self._is_held, self.winner.is_searching()
        records = self._log.read_new()  # Second: a search writes its last record, then lets go.
        for record in records:
            self._last_time = record.time
            if isinstance(record, Trial):
                self.trials[record.number] = record
            else:
                self.standing = record
        if self.state == "interrupted" and (trial := self.current):
            self.trials[trial.number] = trial.model_copy(update={"state": "cut", "note": ""})
        return bool(records) or was_held != self._is_held

    @property
    def state(self) -> State:
        state = self.standing.state
        return "interrupted" if state in ACTIVE_STATES and not self._is_held else state

    @property
    def is_live(self) -> bool:
        return self.state in ACTIVE_STATES

    @property
    def seconds(self) -> float:
        began = self.standing.began
        return 0 if began is None else (time.time() if self.is_live else self._last_time) - began

    @property
    def share(self) -> float:
        """Of its budget."""
        return min(self.seconds / (self.standing.budget or 1), 1)

    @property
    def leader(self) -> Trial | None:
        return self.trials.get(self.standing.leader)

    @property
    def current(self) -> Trial | None:
        last = next(reversed(self.trials.values()), None)
        return last if last and last.state == "running" else None

    def ranked(self) -> list[Trial]:
        """The leader, then the rest by their scores."""
        metric, leader = self.standing.metric, self.standing.leader
        return sorted(
            self.trials.values(), key=lambda each: (each.number != leader, -merit(metric, each.score))
        )

    def holds(self, session: Session) -> bool:
        return session.path == self.winner.path or session.path.parent == self.winner.trials_folder

    def session_of(self, trial: Trial) -> Session:
        """By the folders as they are, since the lead may have changed since the last `refresh`."""
        own = Session(self.winner.trials_folder / trial.name)

        def find() -> Session:
            winner = Session(self.winner.path)
            return winner if winner.exists() and winner.manifest.trial == trial.number else own

        return self.winner.steadily(find)
