"""Writes a run's events to its log, and keeps the digest that listings read in step with them."""

from typing import Any

from textclf.analysis.scores import Scores
from textclf.sessions.events import Ended, EpochEnded, Event, PauseChanged, Started, Tested
from textclf.sessions.files import append_record, write_record
from textclf.sessions.session import Session, Status


class Recorder:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._status = Status()
        self._update(state="running")

    def record(self, event: Event) -> None:
        append_record(self._session.events_file, event)
        match event:
            case Started():
                self._update(epochs=event.epochs)
            case EpochEnded():
                best = _headline("validation", event.validation) | {"best_epoch": event.epoch}
                seconds = self._status.seconds + event.seconds
                self._update(epoch=event.epoch, seconds=seconds, **(best if event.best else {}))
            case Tested():
                self._update(**_headline("test", event.scores))
            case PauseChanged():
                self._update(state="paused" if event.paused else "running")
            case Ended():
                self._update(state=event.state)

    def _update(self, **changes: Any) -> None:
        self._status = self._status.model_copy(update=changes)
        write_record(self._session.status_file, self._status)


def _headline(split: str, scores: Scores) -> dict[str, Any]:
    return {"split": split, "accuracy": scores.accuracy, "macro_f1": scores.macro_f1}
