"""When a run's checkpoints are written, in an order that a kill at any moment cannot spoil.

At the end of an epoch the last checkpoint is written first, then the best one, and then the event. So the
best is never ahead of the last, and the log never announces a file that is not there.
"""

from time import perf_counter

from textclf.sessions.checkpoint import publish_checkpoint, save_assets
from textclf.sessions.events import EpochEnded, Event, Progress, Refitted, Started
from textclf.sessions.last_state import LastState, save_last_state
from textclf.sessions.rows import save_predictions
from textclf.sessions.session import Session
from textclf.training.fitting import Fitting
from textclf.training.learner import ResumableLearner


class Saver:
    def __init__(self, session: Session, fitting: Fitting, every_seconds: float) -> None:
        self._session, self._fitting, self._every_seconds = session, fitting, every_seconds
        self._steps_per_epoch = 1
        self._unsaved_step: int | None = None
        self._saved_at = perf_counter()
        self._uncounted_seconds = 0.0

    def announced(self, event: Event) -> Event:
        """Write the files that an event announces, and add the time spent saving to the event's own."""
        began, session, fitting = perf_counter(), self._session, self._fitting
        if isinstance(event, Started):
            self._steps_per_epoch, self._saved_at = event.steps_per_epoch, began
            save_assets(session, fitting.learner.assets())
        if not isinstance(event, EpochEnded | Refitted):
            return event
        if fitting.checkpoint and (isinstance(event, Refitted) or event.best):
            publish_checkpoint(session, fitting.checkpoint)
        if isinstance(event, EpochEnded) and event.best:
            rows = fitting.validation_texts, fitting.validation_truth, fitting.validation_probabilities
            save_predictions(session.predictions_file("validation"), *rows)
        seconds, self._uncounted_seconds = self._uncounted_seconds + perf_counter() - began, 0
        return event.model_copy(update={"seconds": event.seconds + seconds})

    def save_last(self, logged: Event | None = None) -> None:
        """After an event has been logged, if one is due; with no event, now."""
        began, learner = perf_counter(), self._fitting.learner
        if isinstance(logged, Progress):
            self._unsaved_step = logged.step
            if logged.step % self._steps_per_epoch and began - self._saved_at < self._every_seconds:
                return
        elif logged:
            return
        if self._unsaved_step and isinstance(learner, ResumableLearner):
            save_last_state(self._session, LastState(self._unsaved_step, learner.state()))
            self._unsaved_step, self._saved_at = None, perf_counter()
            self._uncounted_seconds += self._saved_at - began
