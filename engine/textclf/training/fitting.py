"""Drives any learner: scores each epoch on validation, keeps the best and stops early. It writes nothing."""

import time
from collections.abc import Generator
from contextlib import closing
from pkgutil import resolve_name

import numpy as np

from textclf.analysis.decision import Decision
from textclf.analysis.metrics import score
from textclf.analysis.problem import Floats
from textclf.data import Split
from textclf.data.reading import counted
from textclf.sessions.checkpoint import Checkpoint, ModelCard
from textclf.sessions.events import EpochEnded, Event, Notice, Phase, Progress, Refitted, Started
from textclf.settings import MODELS, Settings
from textclf.training.learner import Job, Learner, RefittingLearner, require_finite
from textclf.training.plan import Plan
from textclf.training.selection import Selection


class Fitting:
    def __init__(self, plan: Plan, settings: Settings, *, saving: bool = True) -> None:
        """Without `saving` nothing is cached on disk, and only the final checkpoint need hold weights."""
        self._plan, self._settings = plan, settings
        texts, truth = plan.rows_of(Split.TRAIN)
        self.validation_texts, self.validation_truth = plan.rows_of(Split.VALIDATION)
        job = Job(settings, plan.problem, texts, truth.targets, self.validation_texts, cache=saving)
        self.learner: Learner = resolve_name(MODELS[settings.model].learner)(job)
        self._copies_weights = saving or not isinstance(self.learner, RefittingLearner)
        self.stopped = False  # Set this between events to end early, with the steps so far validated.
        self.cut_short = False
        self.checkpoint: Checkpoint | None = None  # The best so far.
        self.validation_probabilities: Floats = np.empty(0)  # At the best epoch.
        self._reports: list[Progress] = []  # Of the epoch under way.

    def events(self) -> Generator[Event, None, None]:
        with closing(self.learner.fit()) as events:
            for event in events:
                yield event
                if isinstance(event, Started):
                    self._started, self._settings = event, Settings.model_validate(event.settings)
                    self._selection = Selection(self._settings, self._plan.problem)
                    yield Phase(name="Training")
                elif isinstance(event, Progress):
                    self._reports.append(event)
                    epoch, steps_over = divmod(event.step, self._started.steps_per_epoch)
                    if not steps_over:
                        yield self._end_epoch()
                        if epoch == self._started.epochs:
                            break
                        if self._selection.out_of_patience:
                            epochs = counted(self._settings.patience, "epoch")
                            yield Notice(text=f"Stopped early: validation did not improve for {epochs}.")
                            break
                if self.stopped:
                    self.cut_short = True
                    if self._reports:
                        yield self._end_epoch()
                    return
            if self.checkpoint and isinstance(self.learner, RefittingLearner):
                yield self._refit(self.learner, self.checkpoint)

    def _end_epoch(self) -> EpochEnded:
        began, reports, self._reports = time.perf_counter(), self._reports, []
        problem, truth, step = self._plan.problem, self.validation_truth, reports[-1].step
        epoch = -(-step // self._started.steps_per_epoch)
        logits = self.learner.validation_logits()
        require_finite(logits, step)
        decision = Decision.fit(problem, logits, truth.targets, calibrate=self._settings.calibrate)
        probabilities = decision.probabilities(logits)
        scores, loss = score(decision, probabilities, truth), problem.loss(logits, truth.targets)
        value, is_best = self._selection.judge(scores, loss)
        if is_best:
            reading = self._plan.dataset.reading
            card = ModelCard(epoch=epoch, settings=self._settings, decision=decision, reading=reading)
            self.checkpoint = Checkpoint(card, self.learner.weights() if self._copies_weights else {})
            self.validation_probabilities = probabilities
        rows = sum(report.rows for report in reports)
        return EpochEnded(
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

    def _refit(self, learner: RefittingLearner, best: Checkpoint) -> Refitted:
        began = time.perf_counter()
        weights = learner.refit(self.validation_truth.targets)
        self.checkpoint = Checkpoint(best.card.model_copy(update={"learned_validation": True}), weights)
        return Refitted(seconds=time.perf_counter() - began)
