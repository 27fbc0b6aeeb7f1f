"""Runs a session: drives its learner, scores each epoch, obeys pause and stop, and writes it all down."""

import time
from contextlib import closing
from pkgutil import resolve_name

from textclf.analysis.decision import Decision
from textclf.analysis.metrics import score
from textclf.analysis.problem import Truth
from textclf.analysis.scores import Scores
from textclf.data import Split, load
from textclf.data.arrays import Strings, to_arrow
from textclf.errors import TextclfError, TrainingError
from textclf.prediction import Predictor
from textclf.sessions.checkpoint import Checkpoint, ModelCard, publish_checkpoint
from textclf.sessions.events import (
    DataReady,
    Ended,
    EpochEnded,
    Failure,
    Notice,
    PauseChanged,
    Phase,
    Progress,
    Started,
    State,
    Tested,
)
from textclf.sessions.rows import save_predictions, save_splits
from textclf.sessions.session import Session
from textclf.settings import MODELS, Settings
from textclf.training.learner import Job, Learner, require_finite
from textclf.training.plan import Plan
from textclf.training.recorder import Recorder
from textclf.training.selection import Selection

PAUSE_POLL_SECONDS = 0.1


class Runner:
    """Needs only the session's folder. A plan saves it from reading the data again."""

    def __init__(self, session: Session, plan: Plan | None = None) -> None:
        self._session = session
        self._settings = Settings.model_validate(session.manifest.settings)
        self._given_plan = plan
        self._record = Recorder(session).record
        self._best: Scores | None = None
        self._reports: list[Progress] = []  # Of the epoch under way.

    def run(self) -> None:
        """A failure ends up in the log, and is raised only if the log cannot take it."""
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

    def _prepare(self) -> None:
        self._record(Phase(name="Preparing"))
        self._plan = plan = self._given_plan or self._read_plan()
        self._session.model_folder.mkdir(exist_ok=True)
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
        self._validation = self._rows_of(Split.VALIDATION)

    def _read_plan(self) -> Plan:
        source = self._session.manifest.source
        if source is None:
            raise TrainingError("No data", f"{self._session.name} was given its data in memory")
        return Plan.make(load(source), self._settings)

    def _rows_of(self, split: Split) -> tuple[Strings, Truth]:
        dataset, rows = self._plan.dataset, self._plan.splits.rows(split)
        return dataset.texts.take(to_arrow(rows)), self._plan.problem.truth(dataset, rows)

    def _train(self) -> State:
        texts, truth = self._rows_of(Split.TRAIN)
        job = Job(
            self._settings,
            self._plan.problem,
            texts,
            truth.targets,
            self._validation[0],
            self._session.model_folder,
        )
        learner: Learner = resolve_name(MODELS[self._settings.model].learner)(job)
        with closing(learner.fit()) as events:
            for event in events:
                self._record(event)
                if isinstance(event, Started):
                    self._begin(event)
                elif isinstance(event, Progress):
                    self._reports.append(event)
                    if event.step % self._started.steps_per_epoch == 0:
                        self._end_epoch(learner)
                        if self._is_over(event.step // self._started.steps_per_epoch):
                            break
                if self._told_to_stop():
                    if self._reports:
                        self._end_epoch(learner)
                    return "stopped"
        return "finished"

    def _begin(self, started: Started) -> None:
        self._started = started
        self._settings = Settings.model_validate(started.settings)
        self._selection = Selection(self._settings, self._plan.problem)
        self._record(Phase(name="Training"))

    def _is_over(self, epoch: int) -> bool:
        if epoch < self._started.epochs and self._selection.out_of_patience:
            epochs = self._settings.patience
            self._record(Notice(text=f"Stopped early: validation did not improve for {epochs} epochs."))
            return True
        return epoch == self._started.epochs

    def _told_to_stop(self) -> bool:
        """Waits out a pause first."""
        session = self._session
        if session.pause_file.exists() and not session.stop_file.exists():
            self._record(PauseChanged(paused=True))
            while session.pause_file.exists() and not session.stop_file.exists():
                time.sleep(PAUSE_POLL_SECONDS)
            self._record(PauseChanged(paused=False))
        return session.stop_file.exists()

    def _end_epoch(self, learner: Learner) -> None:
        began, reports, self._reports = time.perf_counter(), self._reports, []
        problem, (texts, truth) = self._plan.problem, self._validation
        step = reports[-1].step
        epoch = -(-step // self._started.steps_per_epoch)
        logits = learner.validation_logits()
        require_finite(logits, step)
        decision = Decision.fit(problem, logits, truth.targets, calibrate=self._settings.calibrate)
        probabilities = decision.probabilities(logits)
        scores, loss = score(decision, probabilities, truth), problem.loss(logits, truth.targets)
        value, is_best = self._selection.judge(scores, loss)
        if is_best:
            reading = self._plan.dataset.reading
            card = ModelCard(epoch=epoch, settings=self._settings, decision=decision, reading=reading)
            publish_checkpoint(self._session, Checkpoint(card, learner.weights()))
            save_predictions(self._session.predictions_file("validation"), texts, truth, probabilities)
            self._best = scores
        rows = sum(report.rows for report in reports)
        self._record(
            EpochEnded(
                epoch=epoch,
                step=step,
                seconds=sum(report.seconds for report in reports) + time.perf_counter() - began,
                train_loss=sum(report.loss * report.rows for report in reports) / rows,
                train_accuracy=sum(report.accuracy * report.rows for report in reports) / rows,
                validation_loss=loss,
                validation=scores,
                metric=self._selection.metric,
                value=value,
                best=is_best,
            )
        )

    def _test(self, validation: Scores) -> None:
        """The test split is first looked at here, through the saved model, once every choice is made."""
        texts, truth = self._rows_of(Split.TEST)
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
