"""A search from its first trial to its winner's test, within the budget."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from textclf.data import Split
from textclf.errors import TextclfError
from textclf.sessions import Session, Timeline
from textclf.sessions.events import Notice, State
from textclf.settings import DEFAULT_MODEL, MODELS
from textclf.training.claiming import checked, claim_planned
from textclf.training.plan import Plan
from textclf.training.recorder import Recorder
from textclf.tuning import pace, tasks
from textclf.tuning.attempt import POLL_SECONDS, Attempt
from textclf.tuning.board import Trial
from textclf.tuning.clock import Clock
from textclf.tuning.family import Family
from textclf.tuning.ranking import Ranking
from textclf.tuning.request import Request
from textclf.tuning.scheduling import Schedule
from textclf.tuning.shelf import Shelf
from textclf.tuning.worker import Worker

TRIALS_BEFORE_SURVEY = 4  # It imports torch, which takes as long as many trials of the default model.
MOST_SHARE_BEFORE_SURVEY = 0.1
HOPELESS = 1.4  # Times the time left that a trial would need.


class Search:
    def __init__(self, request: Request, plan: Plan, shelf: Shelf, clock: Clock) -> None:
        self._request, self._plan, self._shelf, self._clock = request, plan, shelf, clock
        self._rows = {split: len(plan.splits.rows(split)) for split in (Split.TRAIN, Split.TEST)}
        self._ranking = Ranking(shelf.standing.metric, request.models)
        self._schedule = Schedule(self._rows[Split.TRAIN], "vectors" in request.fixed)
        self._unsurveyed = [model for model in request.models if model != DEFAULT_MODEL]
        self._count = 1
        self._tried: set[Family] = set()
        self._once_worker_is_gone = ExitStack()
        self._worker = Worker(plan)

    def run(self) -> State:
        """Raises only if it leaves no tested winner."""
        with self._once_worker_is_gone:
            try:
                self._shelf.announce(state="running", began=time.time() - self._clock.seconds)
                try:
                    self._search()
                except Exception as error:  # Such as a full disk. The best so far is still worth having.
                    with suppress(OSError):
                        self._shelf.notice(f"The search ended early. {TextclfError.wrap(error)}")
                state: State = "stopped" if self._clock.is_stopped() else "finished"
                self._crown()
            finally:
                self._worker.kill()
        return state

    def _search(self) -> None:
        clock = self._clock
        self._try_the_default()
        while not (clock.is_over or self._count == self._request.most_trials):
            family = self._schedule.next(clock.left)
            if self._unsurveyed and (not family or self._is_time_to_survey(family)):
                self._survey()
            elif not family:
                self._shelf.notice("The search ended early, with nothing left to try in its time.")
                return
            elif (values := family.propose(clock.left)) is not None:
                trial = Trial(number=self._count + 1, model=family.model, settings=values)
                if not self._try(family, trial):
                    break
        if clock.left <= 0 and (advice := self._schedule.budget_advice(self._tried)):
            self._shelf.notice(advice)

    def _try_the_default(self) -> None:
        """It is the score to beat, so it runs to its end whatever the budget."""
        ranking, clock = self._ranking, self._clock
        attempt = self._begin(ranking.default, self._shelf.winner)
        family = self._add_family(tasks.Prospect(DEFAULT_MODEL, tasks.Cost()))
        while self._follow(attempt):
            if clock.is_stopped():
                attempt.halt("cut")
        ranking.default = ranking.leader = self._conclude(attempt, family)
        family.is_open &= DEFAULT_MODEL in self._request.models
        if ranking.leader.state == "finished":
            self._shelf.hold_leader()
            if clock.left < 0:
                self._shelf.notice("The default model alone took the whole budget. Give more for a search.")
            elif self._rehearse(attempt, family, give_up=lambda: clock.is_over):
                clock.reserve = family.test_seconds or 0

    def _is_time_to_survey(self, next_family: Family) -> bool:
        share = (self._clock.seconds + next_family.cost.seconds) / self._clock.budget
        return self._count >= TRIALS_BEFORE_SURVEY or share > MOST_SHARE_BEFORE_SURVEY

    def _survey(self) -> None:
        candidates, self._unsurveyed = [self._request.settings(model) for model in self._unsurveyed], []
        surveying = self._living_worker().submit(tasks.survey, candidates)
        if self._await(surveying, "Timing the other models", lambda: self._clock.is_over):
            for prospect in surveying.result():
                self._add_family(prospect)

    def _add_family(self, prospect: tasks.Prospect) -> Family:
        test_epochs = pace.SCORING_A_STEP * self._rows[Split.TEST] / self._rows[Split.TRAIN]
        self._schedule.families.append(Family(prospect, self._request.settings(prospect.model), test_epochs))
        return self._schedule.families[-1]

    def _try(self, family: Family, trial: Trial) -> bool:
        """False if the search is over and has left the trial behind, perhaps in the middle of a long step."""
        chosen = checked(self._request.settings(trial.model, trial.settings))
        was_to_fit = self._schedule.fits(family, self._clock.left)
        self._tried.add(family)
        with ExitStack() as afterwards:
            claim = claim_planned(self._plan, chosen, self._shelf.store, trial.name, trial=trial.number)
            afterwards.callback(claim.release)
            self._count, attempt = trial.number, self._begin(trial, claim.session)
            while self._follow(attempt):
                if not self._steer(attempt, family, was_to_fit):
                    afterwards.callback(partial(self._clear_away, attempt))
                    self._once_worker_is_gone.push(afterwards.pop_all())
                    return False
            trial = self._conclude(attempt, family)
        if attempt.lacks_download:
            self._schedule.give_up_downloads()
        if self._ranking.takes_the_lead(attempt) and self._make_time_to_test(attempt, family):
            self._shelf.promote(trial, over=self._ranking.leader)
            self._ranking.leader = trial
        else:
            self._shelf.discard(trial)
        return True

    def _steer(self, attempt: Attempt, family: Family, was_to_fit: bool) -> bool:
        """Says whether the trial is still worth waiting for."""
        clock, view = self._clock, attempt.view
        if self._ranking.could_lead_unfinished(attempt):
            if clock.is_over or clock.left + clock.reserve <= pace.seconds_to_wind_up(view):
                attempt.halt("cut")
        elif clock.is_over:
            attempt.halt("cut")
            return False
        elif was_to_fit and (pace.seconds_to_finish(attempt.timeline, view) or 0) > HOPELESS * clock.left:
            attempt.halt("cut")
        elif family.is_poor(attempt.merits) and not self._ranking.is_close(attempt.trial):
            attempt.halt("pruned")
        return True

    def _begin(self, trial: Trial, session: Session) -> Attempt:
        self._shelf.record(trial)
        running = self._living_worker().submit(tasks.run_trial, session.path)
        return Attempt(trial, session, self._shelf.standing.metric, running)

    def _follow(self, attempt: Attempt) -> bool:
        is_running = attempt.follow()
        if news := attempt.news():
            self._shelf.record(news)
        return is_running

    def _conclude(self, attempt: Attempt, family: Family) -> Trial:
        trial, view = attempt.conclude(), attempt.view
        decided = view.started.settings if view.started else None
        family.learn(trial, attempt.merits, decided, pace.measured_cost(attempt.timeline, view))
        self._shelf.record(trial)
        return trial

    def _clear_away(self, attempt: Attempt) -> None:
        trial = attempt.conclude().model_copy(update={"state": "cut"})
        self._shelf.record(trial)
        self._shelf.discard(trial)

    def _make_time_to_test(self, attempt: Attempt, family: Family) -> bool:
        """For a trial that is about to lead. False if there is too little, and so none for its like."""
        clock, embeds = self._clock, "frozen encoder" in MODELS[family.model].traits
        is_timed = True
        if family.test_seconds is None and not clock.is_stopped() and (embeds or not clock.is_over):
            is_timed = self._rehearse(attempt, family, give_up=lambda: not clock.allows(clock.reserve))
        seconds = family.test_seconds or pace.seconds_to_wind_up(attempt.view)
        if not (is_timed and clock.allows(seconds)):
            self._shelf.notice(f"Trial {attempt.trial.number} would have led, but left no time for its test.")
            family.is_open = False
            return False
        clock.reserve = seconds
        return True

    def _rehearse(self, attempt: Attempt, family: Family, give_up: Callable[[], bool]) -> bool:
        timing = self._living_worker().submit(tasks.rehearse_test, attempt.session.path)
        if self._await(timing, "Timing the test", give_up):
            family.test_seconds = timing.result()
        return timing.done()

    def _await(self, future: Future[Any], phase: str, give_up: Callable[[], bool]) -> bool:
        """Whether it has a result."""
        self._shelf.announce(phase=phase)
        while not wait([future], POLL_SECONDS).done:
            if give_up():
                return False
        self._shelf.announce(phase="")
        if error := future.exception():
            self._shelf.notice(f"{phase} failed. {error}")
        return not error

    def _living_worker(self) -> Worker:
        if not self._worker.is_alive:
            self._worker.kill()
            self._worker = Worker(self._plan)
        return self._worker

    def _crown(self) -> None:
        """Score the winner on the test split, which no trial has seen."""
        winner, leader = self._shelf.winner, self._ranking.leader
        view = Timeline(winner).view()
        if view.error:
            raise view.error
        if not view.best:
            return
        self._shelf.announce(phase="Testing the winner")
        Recorder(winner).reopen()
        self._living_worker().submit(tasks.score_winner, winner.path, view.best.validation).result()
        recorder = Recorder(winner)
        for text in self._ranking.caveats(
            self._count, view.best.validation.rows, has_test=bool(self._rows[Split.TEST])
        ):
            recorder.record(Notice(text=text))
            self._shelf.notice(text)
        recorder.record_end("stopped" if leader.number == 1 and leader.state == "cut" else "finished")
