"""One trial while it runs, followed through its log."""

import time
from concurrent.futures import Future, wait

from textclf.errors import TextclfError
from textclf.sessions import Session, Timeline
from textclf.sessions.events import ACTIVE_STATES
from textclf.training.recorder import Recorder
from textclf.tuning.board import Trial, TrialState, merit

POLL_SECONDS = 0.05
REPORT_SECONDS = 1.0


class Attempt:
    def __init__(self, trial: Trial, session: Session, metric: str, running: Future[bool]) -> None:
        self.trial, self.session, self.running = trial, session, running
        self.timeline = Timeline(session)
        self.view = self.timeline.view()
        self.halted: TrialState | None = None  # Why it has been told to stop.
        self._metric, self._reported = metric, trial
        self._began = time.monotonic()

    @property
    def merits(self) -> list[float]:
        return [merit(self._metric, epoch.value) for epoch in self.view.epochs]

    @property
    def lacks_download(self) -> bool:
        return self.running.done() and not self.running.exception() and self.running.result()

    def follow(self) -> bool:
        """Wait a moment, catch up with its log, and say whether it is still running."""
        is_over = bool(wait([self.running], POLL_SECONDS).done)
        if self.timeline.refresh():
            self.view = self.timeline.view()
        view = self.view
        is_training = view.started and view.phase == "Training"
        note = f"epoch {view.epoch}/{view.started.epochs}" if view.started and is_training else view.phase
        self._update(score=view.best.value if view.best else None, note=note)
        return not is_over

    def news(self) -> Trial | None:
        """The trial, now and then, if it has moved on."""
        trial, last = self.trial, self._reported
        if trial.seconds - last.seconds < REPORT_SECONDS or (trial.note, trial.score) == (
            last.note,
            last.score,
        ):
            return None
        self._reported = trial
        return trial

    def halt(self, why: TrialState) -> None:
        if not self.halted:
            self.halted = why
            self.session.request_stop()

    def conclude(self) -> Trial:
        """Once nothing more can write to its log, which is ended here if its process could not."""
        self.follow()
        if self.view.state in ACTIVE_STATES:
            raised = None if self.halted else self.running.exception()
            error = TextclfError.wrap(raised) if raised else None
            Recorder(self.session).record_end("failed" if error else "stopped", error)
            self.follow()
        state = self.view.state
        ending = state if state in ("finished", "failed") else self.halted or "cut"
        self._update(state=ending, note=str(self.view.error or ""))
        return self.trial

    def _update(self, **changes: object) -> None:
        clocks = {"time": round(time.time(), 3), "seconds": round(time.monotonic() - self._began, 3)}
        self.trial = self.trial.model_copy(update=changes | clocks)
