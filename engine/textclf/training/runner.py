"""Runs a session: writes down all that its fitting does, obeys its requests, and scores the test split."""

import time
from contextlib import closing
from typing import TYPE_CHECKING

from textclf.analysis.scores import Scores
from textclf.data import Split
from textclf.errors import TextclfError
from textclf.sessions.checkpoint import read_checkpoint
from textclf.sessions.events import DataReady, EpochEnded, Notice, PauseChanged, Phase, Resumed, State
from textclf.sessions.last_state import point_to_resume_from
from textclf.sessions.rows import save_splits
from textclf.sessions.session import Session
from textclf.sessions.timeline import Timeline
from textclf.settings import MODELS, Settings
from textclf.training.fitting import Fitting
from textclf.training.learner import Resumption
from textclf.training.plan import Plan
from textclf.training.recorder import Recorder
from textclf.training.saving import Saver
from textclf.training.testing import final_scores

if TYPE_CHECKING:
    from textclf.training.ranks.team import Team

PAUSE_POLL_SECONDS = 0.1


class Runner:
    """Needs only the session's folder, and goes on from its last checkpoint if it has one."""

    def __init__(
        self, session: Session, plan: Plan | None = None, team: "Team | None" = None, *, testing: bool = True
    ) -> None:
        self._session, self._given_plan, self._team, self._testing = session, plan, team, testing
        self._recorder = Recorder(session)
        self._record = self._recorder.record
        self._best: Scores | None = None

    def run(self) -> TextclfError | None:
        """A failure is logged and returned. It is raised only if the log cannot take it."""
        failure: TextclfError | None = None
        state: State | None = "failed"
        try:
            state = self._train(self._prepare())
        except Exception as error:
            failure = TextclfError.wrap(error)
        if self._team:
            self._team.disband()
        if state is None:
            return None
        try:
            if self._best and self._testing:
                for event in final_scores(self._session, self._plan, self._settings, self._best):
                    self._record(event)
        except Exception as error:
            failure = failure or TextclfError.wrap(error)
        try:
            self._recorder.record_end("failed" if failure else state, failure)
        except OSError as error:
            raise failure or error from None
        return failure

    def _prepare(self) -> Fitting:
        session, team = self._session, self._team
        self._plan = self._given_plan or Plan.again(session.manifest, session.saved_edits())
        timeline = Timeline(session)
        earlier = timeline.view()
        last = point_to_resume_from(session, earlier)
        if earlier.data:
            self._record(Resumed(step=last.step))
            timeline.refresh()
        kept = timeline.view()
        self._recorder.begin(kept.epochs)
        self._best = kept.best.validation if kept.best else None
        self._record(Phase(name="Preparing"))
        if not earlier.data:
            self._describe_data()
        # What the first start decided from the data and the machine holds for the whole run.
        decided = earlier.started.settings if earlier.started else {}
        decided = {
            name: value for name, value in decided.items() if name not in ("device", "devices", "threads")
        }
        self._settings = settings = Settings.model_validate(decided | session.manifest.settings)
        resumption = None
        if last.step:
            best = read_checkpoint(session).card if kept.best else None
            start = session.manifest.schedule_start
            resumption = Resumption(last.step, last.tensors, best, start, kept.epochs, kept.progress)
        if team and "torch" in MODELS[settings.model].traits:
            team.share((session.manifest, session.saved_edits(), settings, resumption))
            self._settings = team.own_settings(settings)
            return Fitting(self._plan, self._settings, resumption=resumption, team=team)
        if settings.devices:
            self._settings = settings.model_copy(update={"device": settings.devices[0]})
        return Fitting(self._plan, self._settings, resumption=resumption)

    def _describe_data(self) -> None:
        plan = self._plan
        save_splits(self._session, plan.dataset, plan.splits)
        sides = (Split.TRAIN, Split.VALIDATION, Split.TEST)
        self._record(
            DataReady(
                name=plan.dataset.name,
                **plan.problem.model_dump(include={"task", "labels", "positive"}),
                rows={split.name.lower(): len(plan.splits.rows(split)) for split in sides},
            )
        )
        for text in (*plan.dataset.notices, *plan.splits.notices):
            self._record(Notice(text=text))

    def _train(self, fitting: Fitting) -> State | None:
        """None if another process is to go on with it."""
        session, saver = self._session, Saver(self._session, fitting, self._settings.checkpoint_seconds)
        with closing(fitting.events()) as events:
            for event in events:
                self._record(saver.announced(event))
                if isinstance(event, EpochEnded) and event.best:
                    self._best = event.validation
                saver.save_last(event)
                if not fitting.stopped and self._must_end(saver):
                    if not session.stop_file.exists():
                        self._record(Phase(name="Moving to the background"))
                        return None
                    fitting.stopped = True
        return "stopped" if fitting.cut_short else "finished"

    def _must_end(self, saver: Saver) -> bool:
        """Waits out a pause first. Either way the run is saved, since nobody knows when it will go on."""
        session = self._session
        if session.pause_file.exists() and not session.is_told_to_end():
            self._record(PauseChanged(paused=True))
            saver.save_last()
            while session.pause_file.exists() and not session.is_told_to_end():
                time.sleep(PAUSE_POLL_SECONDS)
            self._record(PauseChanged(paused=False))
        if must_end := session.is_told_to_end():
            saver.save_last()
        return must_end
