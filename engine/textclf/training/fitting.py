"""Drives any learner: scores each epoch on validation, keeps the best and stops early. It writes nothing."""

import time
from collections.abc import Generator
from contextlib import closing
from pkgutil import resolve_name
from typing import TYPE_CHECKING

import numpy as np

from textclf.analysis.decision import Decision
from textclf.analysis.metrics import score
from textclf.analysis.problem import Floats
from textclf.data import Split
from textclf.phrases import counted
from textclf.sessions.checkpoint import Checkpoint, ModelCard
from textclf.sessions.events import EpochEnded, Event, Notice, Phase, Progress, Refitted, Started
from textclf.settings import MODELS, Settings
from textclf.training.learner import Job, Learner, RefittingLearner, Resumption, require_finite
from textclf.training.plan import Plan
from textclf.training.selection import Selection

if TYPE_CHECKING:
    from textclf.training.ranks.team import Team


class Fitting:
    def __init__(
        self,
        plan: Plan,
        settings: Settings,
        *,
        saving: bool = True,
        resumption: Resumption | None = None,
        team: "Team | None" = None,
    ) -> None:
        """Without `saving` nothing is cached on disk, and only the final checkpoint need hold weights."""
        self._plan, self._settings = plan, settings
        texts, truth = plan.rows_of(Split.TRAIN)
        self.validation_texts, self.validation_truth = plan.rows_of(Split.VALIDATION)
        job = Job(
            settings, plan.problem, texts, truth.targets, self.validation_texts, saving, resumption, team
        )
        self._resumption = resumption
        self.learner: Learner = resolve_name(MODELS[settings.model].learner)(job)
        self._copies_weights = saving or not isinstance(self.learner, RefittingLearner)
        self.stopped = False  # Set this between events to end early, with some model to show for it.
        self.cut_short = False
        self._epochs_done = 0
        self._behind = bool(resumption and not resumption.tensors)  # Retaking steps that are in the log.
        self._best = resumption.best if resumption else None
        self.checkpoint: Checkpoint | None = None  # The best of this process's epochs.
        self.validation_probabilities: Floats = np.empty(0)  # At the best epoch.
        self._reports: list[Progress] = []  # Of the epoch under way.

    def events(self) -> Generator[Event, None, None]:
        with closing(self.learner.fit()) as events:
            for event in events:
                if isinstance(event, Started):
                    self._begin(event)
                    yield event
                    yield Phase(name="Catching up" if self._behind else "Training")
                elif isinstance(event, Progress) and self._resumption and self._behind:
                    self._behind = event.step < self._resumption.step
                    share = event.step / self._resumption.step
                    yield Phase(name="Catching up", share=share) if self._behind else Phase(name="Training")
                else:
                    yield event
                    if isinstance(event, Progress):
                        self._reports.append(event)
                self.cut_short = self._behind and self.stopped
                if self.cut_short or (not self._behind and (yield from self._is_over())):
                    break
            if self._best and not self.cut_short and isinstance(self.learner, RefittingLearner):
                yield self._refit(self.learner, self._best)

    def _is_over(self) -> Generator[Event, None, bool]:
        """Validates first, if an epoch has just ended."""
        if self._reports and self._reports[-1].step % self._started.steps_per_epoch == 0:
            yield self._end_epoch()
        if self._epochs_done and self._epochs_done == self._started.epochs:
            return True
        if self._epochs_done and self._selection.out_of_patience:
            epochs = counted(self._settings.patience, "epoch")
            yield Notice(text=f"Stopped early: validation did not improve for {epochs}.")
            return True
        self.cut_short = self.stopped
        # Part of a later epoch could displace the best one, which a resumed run would then lack.
        if self.cut_short and self._reports and not self._epochs_done:
            yield self._end_epoch()
        return self.cut_short

    def _begin(self, started: Started) -> None:
        self._started, self._settings = started, Settings.model_validate(started.settings)
        self._selection = Selection(self._settings, self._plan.problem)
        if past := self._resumption:
            for epoch in past.epochs:
                self._selection.judge(epoch.validation, epoch.validation_loss)
                if epoch.step <= past.schedule_start:
                    self._selection.renew_patience()
            self._epochs_done = len(past.epochs)
            validated = self._epochs_done * started.steps_per_epoch
            self._reports = [report for report in past.progress if report.step > validated]

    def _end_epoch(self) -> EpochEnded:
        began, reports, self._reports = time.perf_counter(), self._reports, []
        problem, truth, step = self._plan.problem, self.validation_truth, reports[-1].step
        epoch = -(-step // self._started.steps_per_epoch)
        self._epochs_done = step // self._started.steps_per_epoch
        logits = self.learner.validation_logits()
        require_finite(logits, step)
        decision = Decision.fit(problem, logits, truth.targets, calibrate=self._settings.calibrate)
        probabilities = decision.probabilities(logits)
        scores, loss = score(decision, probabilities, truth), problem.loss(logits, truth.targets)
        value, is_best = self._selection.judge(scores, loss)
        # Such a model is saved from its last epoch, so its calibration and thresholds must come from there.
        is_best |= isinstance(self.learner, RefittingLearner)
        if is_best:
            reading = self._plan.dataset.reading
            self._best = ModelCard(epoch=epoch, settings=self._settings, decision=decision, reading=reading)
            self.checkpoint = Checkpoint(self._best, self.learner.weights() if self._copies_weights else {})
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
            partial=epoch > self._epochs_done,
        )

    def _refit(self, learner: RefittingLearner, best: ModelCard) -> Refitted:
        began = time.perf_counter()
        weights = learner.refit(self.validation_truth.targets)
        self.checkpoint = Checkpoint(best.model_copy(update={"learned_validation": True}), weights)
        return Refitted(seconds=time.perf_counter() - began)
