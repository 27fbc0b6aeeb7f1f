"""Runs a session: writes down all that its fitting does, obeys pause and stop, and scores the test split."""

import time
from contextlib import closing

from textclf.analysis.metrics import score
from textclf.analysis.scores import Scores
from textclf.data import Split, load
from textclf.errors import TextclfError, TrainingError
from textclf.prediction import Predictor
from textclf.sessions.checkpoint import publish_checkpoint, save_assets
from textclf.sessions.events import (
    DataReady,
    Ended,
    EpochEnded,
    Event,
    Failure,
    Notice,
    PauseChanged,
    Phase,
    Refitted,
    Started,
    State,
    Tested,
)
from textclf.sessions.rows import save_predictions, save_splits
from textclf.sessions.session import Session
from textclf.settings import Settings
from textclf.training.fitting import Fitting
from textclf.training.plan import Plan
from textclf.training.recorder import Recorder

PAUSE_POLL_SECONDS = 0.1


class Runner:
    """Needs only the session's folder. A plan saves it from reading the data again."""

    def __init__(self, session: Session, plan: Plan | None = None) -> None:
        self._session = session
        self._settings = Settings.model_validate(session.manifest.settings)
        self._given_plan = plan
        self._record = Recorder(session).record
        self._best: Scores | None = None

    def run(self) -> TextclfError | None:
        """A failure is logged and returned. It is raised only if the log cannot take it."""
        failure: TextclfError | None = None
        state: State = "failed"
        try:
            self._prepare()
            state = self._train()
        except Exception as error:
            failure = TextclfError.wrap(error)
        try:
            if self._best:
                self._test(self._best)
        except Exception as error:
            failure = failure or TextclfError.wrap(error)
        if failure:
            reason = Failure(title=failure.title, cause=failure.cause, advice=failure.advice)
            self._record(Ended(state="failed", failure=reason))
        else:
            self._record(Ended(state=state))
        return failure

    def _prepare(self) -> None:
        self._record(Phase(name="Preparing"))
        self._plan = plan = self._given_plan or self._read_plan()
        save_splits(self._session, plan.dataset, plan.splits)
        sides = (Split.TRAIN, Split.VALIDATION, Split.TEST)
        self._record(
            DataReady(
                name=plan.dataset.name,
                fingerprint=plan.dataset.fingerprint,
                **plan.problem.model_dump(include={"task", "labels", "positive"}),
                rows={split.name.lower(): len(plan.splits.rows(split)) for split in sides},
            )
        )
        for text in (*plan.dataset.notices, *plan.splits.notices):
            self._record(Notice(text=text))

    def _read_plan(self) -> Plan:
        source = self._session.manifest.source
        if source is None:
            raise TrainingError("No data", f"{self._session.name} was given its data in memory")
        return Plan.make(load(source), self._settings)

    def _train(self) -> State:
        fitting = Fitting(self._plan, self._settings)
        with closing(fitting.events()) as events:
            for event in events:
                self._record(self._saved(event, fitting))
                fitting.stopped = fitting.stopped or self._told_to_stop()
        return "stopped" if fitting.cut_short else "finished"

    def _saved(self, event: Event, fitting: Fitting) -> Event:
        """Write the files that an event announces before anyone can read it, and count the time taken."""
        began, session = time.perf_counter(), self._session
        if isinstance(event, Started):
            save_assets(session, fitting.learner.assets())
        if not (
            fitting.checkpoint
            and (isinstance(event, Refitted) or (isinstance(event, EpochEnded) and event.best))
        ):
            return event
        publish_checkpoint(session, fitting.checkpoint)
        if isinstance(event, EpochEnded):
            rows = fitting.validation_texts, fitting.validation_truth, fitting.validation_probabilities
            save_predictions(session.predictions_file("validation"), *rows)
            self._best = event.validation
        return event.model_copy(update={"seconds": event.seconds + time.perf_counter() - began})

    def _told_to_stop(self) -> bool:
        """Waits out a pause first."""
        session = self._session
        if session.pause_file.exists() and not session.stop_file.exists():
            self._record(PauseChanged(paused=True))
            while session.pause_file.exists() and not session.stop_file.exists():
                time.sleep(PAUSE_POLL_SECONDS)
            self._record(PauseChanged(paused=False))
        return session.stop_file.exists()

    def _test(self, validation: Scores) -> None:
        """The test split is first looked at here, through the saved model, once every choice is made."""
        texts, truth = self._plan.rows_of(Split.TEST)
        headline = validation
        if len(texts):
            self._record(Phase(name="Testing"))
            predictor = Predictor(self._session, device=self._settings.device, threads=self._settings.threads)
            probabilities = predictor.predict_proba(texts)
            headline = score(predictor.decision, probabilities, truth)
            save_predictions(self._session.predictions_file("test"), texts, truth, probabilities)
            self._record(Tested(scores=headline))
        if warning := headline.warning():
            self._record(Notice(text=warning))
