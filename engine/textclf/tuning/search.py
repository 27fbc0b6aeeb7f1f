"""A search from its first trial to its winner's test, within the budget."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TypeVar

from textclf.data import Split
from textclf.errors import TextclfError
from textclf.sessions import Session, Timeline
from textclf.sessions.events import Failure, Notice
from textclf.settings import DEFAULT_MODEL, MODELS
from textclf.training.claiming import Claim, checked, claim_planned
from textclf.training.plan import Plan
from textclf.training.recorder import Recorder
from textclf.tuning import pace, tasks
from textclf.tuning.attempt import POLL_SECONDS, Attempt
from textclf.tuning.board import FLATTERED, Trial, merit
from textclf.tuning.family import Family
from textclf.tuning.request import Request
from textclf.tuning.scheduling import Schedule
from textclf.tuning.shelf import Shelf
from textclf.tuning.worker import Worker

# Kept back for the interpreter to start and exit, and for a test that is slower than its rehearsal.
SPARE_SHARE, MOST_SPARE_SECONDS = 0.045, 15
TRIALS_BEFORE_SURVEY = 4  # It imports torch, which takes as long as many trials of the default model.
HOPELESS = 1.4  # Times the time left that a trial would need.
CLEAR_GAIN = 0.005  # Its command would not repeat a trial that was cut short, so it must win by this much.
REPORT_SECONDS = 1.0
ResultT = TypeVar("ResultT")


class Search:
    def __init__(
        self, request: Request, plan: Plan, shelf: Shelf, began: float, is_stopped: Callable[[], bool]
    ) -> None:
        """The budget runs from `began`, by `time.monotonic`."""
        self._request, self._plan, self._shelf, self._is_stopped = request, plan, shelf, is_stopped
        self._began, self._metric = began, shelf.standing.metric
        self._worker = Worker(plan)
        self._schedule = Schedule(len(plan.splits.rows(Split.TRAIN)), "vectors" in request.fixed)
        self._unsurveyed = [model for model in request.models if model != DEFAULT_MODEL]
        self._count = 1
        self._default = self._leader = Trial(number=1, model=DEFAULT_MODEL, settings={})
        self._reserve = 0.0  # For the leader's test.
        self._left_behind: tuple[Attempt, Claim] | None = None

    def run(self) -> TextclfError | None:
        """Returns a failure only if it leaves no tested winner."""
        self._shelf.announce(state="running", began=time.time() - (time.monotonic() - self._began))
        failure: TextclfError | None = None
        try:
            try:
                self._search()
            except Exception as error:  # Such as a full disk. The best so far is still worth having.
                with suppress(OSError):
                    self._shelf.notice(f"The search ended early. {TextclfError.wrap(error)}")
            was_stopped = self._is_stopped()
            failure = self._crown()
        except Exception as error:
            was_stopped, failure = False, TextclfError.wrap(error)
        finally:
            self._worker.kill()
        self._close(failure, was_stopped)
        return failure

    @property
    def _seconds_left(self) -> float:
        budget = self._request.budget
        spare = min(budget * SPARE_SHARE, MOST_SPARE_SECONDS)
        return self._began + budget - spare - self._reserve - time.monotonic()

    @property
    def _is_over(self) -> bool:
        return self._seconds_left <= 0 or self._is_stopped()

    def _search(self) -> None:
        self._try_the_default()
        while not (self._is_over or self._left_behind or self._count == self._request.most_trials):
            family = self._schedule.next(self._seconds_left)
            if self._unsurveyed and (not family or self._is_time_to_survey(family)):
                self._survey()
            elif not family:
                self._shelf.notice("The search ended early, with nothing left to try.")
                return
            elif (values := family.propose(self._seconds_left)) is not None:
                self._try(family, Trial(number=self._count + 1, model=family.model, settings=values))

    def _try_the_default(self) -> None:
        """It is the score to beat, so it runs to its end whatever the budget."""
        attempt = self._begin(self._leader, self._shelf.winner)
        family = self._add_family(tasks.Prospect(DEFAULT_MODEL, tasks.Cost()))
        self._watch(attempt, lambda: attempt.halt("cut") if self._is_stopped() else None)
        self._default = self._leader = self._conclude(attempt, family)
        family.is_open &= DEFAULT_MODEL in self._request.models
        if self._leader.state == "finished":
            self._shelf.hold_leader()
            if self._seconds_left < 0:
                self._shelf.notice("The default model alone took the whole budget. Give more for a search.")
            self._rehearse(family)

    def _is_time_to_survey(self, next_family: Family) -> bool:
        is_slow = next_family.cost.seconds * TRIALS_BEFORE_SURVEY > self._seconds_left / 10
        return self._count >= TRIALS_BEFORE_SURVEY or is_slow

    def _survey(self) -> None:
        candidates, self._unsurveyed = [self._request.settings(model) for model in self._unsurveyed], []
        surveying = self._living_worker().submit(tasks.survey, candidates)
        for prospect in self._await(surveying, "Timing the other models") or ():
            self._add_family(prospect)

    def _add_family(self, prospect: tasks.Prospect) -> Family:
        self._schedule.families.append(family := Family(prospect, self._request.settings(prospect.model)))
        return family

    def _try(self, family: Family, trial: Trial) -> None:
        chosen = checked(self._request.settings(trial.model, trial.settings))
        claim = claim_planned(self._plan, chosen, self._shelf.store, trial.name, trial=trial.number)
        self._count = trial.number
        was_to_fit = self._schedule.fits(family, self._seconds_left)
        attempt = self._begin(trial, claim.session)

        def steer() -> None:
            view, left = attempt.view, self._seconds_left
            if self._could_lead_unfinished(attempt):
                if self._is_over or left + self._reserve <= pace.seconds_to_wind_up(view):
                    attempt.halt("cut")
            elif self._is_over:
                attempt.halt("cut")
                self._left_behind = attempt, claim
            elif family.is_poor(attempt.merits) and not self._beats_leader(attempt.trial):
                attempt.halt("pruned")
            elif was_to_fit and (pace.seconds_to_finish(attempt.timeline, view) or 0) > HOPELESS * left:
                attempt.halt("cut")

        try:
            self._watch(attempt, steer)
            if self._left_behind:
                return
            trial = self._conclude(attempt, family)
        finally:
            if not self._left_behind:
                claim.release()
        self._place(trial, attempt, family)

    def _place(self, trial: Trial, attempt: Attempt, family: Family) -> None:
        if attempt.lacks_download:
            self._schedule.give_up_downloads()
        is_whole = trial.state == "finished"
        can_lead = is_whole or (trial.state == "cut" and self._could_lead_unfinished(attempt))
        if not (can_lead and self._beats_leader(trial)):
            self._shelf.discard(trial)
            return
        self._shelf.promote(trial, over=self._leader)
        self._leader, self._reserve = trial, pace.seconds_to_wind_up(attempt.view)
        self._rehearse(family)

    def _beats_leader(self, trial: Trial, by: float = 0) -> bool:
        if self._is_unled:
            return trial.score is not None
        return merit(self._metric, trial.score) > merit(self._metric, self._leader.score) + by

    @property
    def _is_unled(self) -> bool:
        """The default model only stands in, where it is not among those asked for."""
        return self._leader.state == "failed" or self._leader.model not in self._request.models

    def _could_lead_unfinished(self, attempt: Attempt) -> bool:
        """Only a network is so slow that part of its training may be the best that the budget can buy."""
        is_training = "torch" in MODELS[attempt.trial.model].traits and bool(attempt.view.progress)
        return is_training and (self._is_unled or self._beats_leader(attempt.trial, CLEAR_GAIN))

    def _begin(self, trial: Trial, session: Session) -> Attempt:
        self._shelf.record(trial)
        running = self._living_worker().submit(tasks.run_trial, session.path)
        return Attempt(trial, session, self._metric, running)

    def _watch(self, attempt: Attempt, steer: Callable[[], object]) -> None:
        reported = attempt.trial
        while not self._left_behind and attempt.follow():
            steer()
            if (
                attempt.trial.seconds - reported.seconds > REPORT_SECONDS
                and attempt.trial.note != reported.note
            ):
                self._shelf.record(reported := attempt.trial)

    def _conclude(self, attempt: Attempt, family: Family) -> Trial:
        trial, view = attempt.conclude(), attempt.view
        decided = view.started.settings if view.started else None
        family.learn(trial, attempt.merits, decided, pace.measured_cost(attempt.timeline, view))
        self._shelf.record(trial)
        return trial

    def _rehearse(self, family: Family) -> None:
        if family.test_seconds is None and not self._is_over:
            timing = self._living_worker().submit(tasks.rehearse_test, self._shelf.winner.path)
            family.test_seconds = self._await(timing, "Timing the leader", until_done=True)
        self._reserve = family.test_seconds or self._reserve

    def _await(self, future: Future[ResultT], phase: str, *, until_done: bool = False) -> ResultT | None:
        """None if it fails, or if the search is over first."""
        self._shelf.announce(phase=phase)
        while not wait([future], POLL_SECONDS).done:
            if self._is_over and not until_done:
                return None
        self._shelf.announce(phase="")
        if error := future.exception():
            self._shelf.notice(f"{phase} failed. {error}")
            return None
        return future.result()

    def _living_worker(self) -> Worker:
        if not self._worker.is_alive:
            self._worker.kill()
            self._worker = Worker(self._plan)
        return self._worker

    def _crown(self) -> TextclfError | None:
        """Score the winner on the test split, which no trial has seen."""
        winner, leader = Session(self._shelf.winner.path), self._leader
        view = Timeline(winner).view()
        if view.error or not view.best:
            return view.error
        self._shelf.announce(phase="Testing the winner")
        Recorder(winner).reopen()
        error = (
            self._living_worker().submit(tasks.score_winner, winner.path, view.best.validation).exception()
        )
        failure, recorder = TextclfError.wrap(error) if error else None, Recorder(winner)
        for text in self._caveats():
            recorder.record(Notice(text=text))
            self._shelf.notice(text)
        was_stopped = leader.number == 1 and leader.state == "cut"
        recorder.record_end("failed" if failure else "stopped" if was_stopped else "finished", failure)
        return failure

    def _caveats(self) -> list[str]:
        leader, caveats = self._leader, []
        if self._count > 1:
            has_test = len(self._plan.splits.rows(Split.TEST))
            caveats.append(
                FLATTERED if has_test else FLATTERED.partition(":")[0] + ", and there is no test split."
            )
        if leader.state == "cut" and leader.number > 1:
            caveats.append("The winner was cut short. Its command runs every epoch, and may score otherwise.")
        if self._is_unled:
            caveats.append(f"No trial of the models asked for got a score, so {leader.model} stands in.")
        elif merit(self._metric, self._default.score) > merit(self._metric, leader.score):
            caveats.append(
                f"The default model, {DEFAULT_MODEL}, did better, but was not among those asked for."
            )
        return caveats

    def _close(self, failure: TextclfError | None, was_stopped: bool) -> None:
        try:
            if self._left_behind:
                attempt, claim = self._left_behind
                try:
                    trial = attempt.conclude()
                finally:
                    claim.release()
                self._shelf.record(trial.model_copy(update={"state": "cut"}))
                self._shelf.discard(trial)
        finally:
            self._shelf.close(
                state="failed" if failure else "stopped" if was_stopped else "finished",
                failure=failure and Failure(title=failure.title, cause=failure.cause, advice=failure.advice),
            )
