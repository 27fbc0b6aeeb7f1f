"""Writes a run's events to its log, and keeps the digest that listings read in step with them."""

from collections.abc import Iterable
from typing import Any

from textclf.analysis.scores import Scores
from textclf.errors import TextclfError
from textclf.sessions.events import (
    Ended,
    EpochEnded,
    Event,
    Failure,
    PauseChanged,
    Queued,
    Started,
    State,
    Tested,
)
from textclf.sessions.files import append_record, write_record
from textclf.sessions.session import Session, Status
from textclf.sessions.timeline import Timeline


class Recorder:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._status = session.status()

    def begin(self, earlier_epochs: Iterable[EpochEnded] = ()) -> None:
        self._status = Status()
        for epoch in earlier_epochs:
            self._status = self._status.model_copy(update=self._changes(epoch))
        self._update({"state": "running"})

    def record(self, event: Event) -> None:
        append_record(self._session.events_file, event)
        if changes := self._changes(event):
            self._update(changes)

    def reopen(self) -> None:
        """Go on with a run that had ended or was waiting. The time since its last event does not count."""
        append_record(self._session.events_file, Queued())
        self._update({"state": "running"})

    def record_end(self, state: State, error: TextclfError | None = None) -> None:
        self.record(Ended(state=state, failure=as_failure(error)))

    def _changes(self, event: Event) -> dict[str, Any]:
        match event:
            case Queued():
                return {"state": "queued"}
            case Started():
                return {"epochs": event.epochs}
            case EpochEnded():
                best = _headline("validation", event.validation) | {"best_epoch": event.epoch}
                return {"epoch": event.epoch, "seconds": self._status.seconds + event.seconds} | (
                    best if event.best else {}
                )
            case Tested():
                return _headline("test", event.scores)
            case PauseChanged():
                return {"state": "paused" if event.paused else "running"}
            case Ended():
                return {"state": event.state, "seconds": Timeline(self._session).view().seconds}
        return {}

    def _update(self, changes: dict[str, Any]) -> None:
        self._status = self._status.model_copy(update=changes)
        write_record(self._session.status_file, self._status)


def as_failure(error: TextclfError | None) -> Failure | None:
    return Failure(title=error.title, cause=error.cause, advice=error.advice) if error else None


def _headline(split: str, scores: Scores) -> dict[str, Any]:
    return {"split": split, "accuracy": scores.accuracy, "macro_f1": scores.macro_f1}
