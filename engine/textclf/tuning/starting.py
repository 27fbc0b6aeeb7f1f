"""Checking a request to search, and running it in its turn among this process's runs."""

import shutil
import threading
import time

from textclf.data import Dataset, Source
from textclf.edits.finding import with_edits
from textclf.errors import TextclfError
from textclf.sessions.store import PathLike, SessionStore
from textclf.settings import DEFAULT_MODEL
from textclf.training.background import BackgroundRun, unfinished_runs
from textclf.training.claiming import Claim, checked, claim_planned
from textclf.training.plan import Plan, read_for
from textclf.training.recorder import Recorder
from textclf.training.selection import Selection
from textclf.tuning.board import Standing
from textclf.tuning.clock import Clock
from textclf.tuning.request import Request
from textclf.tuning.shelf import Shelf


class BackgroundSearch(BackgroundRun):
    """Its `session` is the best trial so far, and in the end the winner. `Board(session)` follows it."""

    def __init__(self, claim: Claim, request: Request, shelf: Shelf, began: float | None) -> None:
        """With no time at which it `began`, its budget runs from its turn."""
        self._request, self._shelf, self._began = request, shelf, began
        self._stopping = threading.Event()
        assert claim.plan
        self.data_notices = (*claim.plan.dataset.notices, *claim.plan.splits.notices)
        super().__init__(claim)

    def request_stop(self) -> None:
        """End early, with the best so far as the winner."""
        self._stopping.set()
        super().request_stop()

    def _execute(self, claim: Claim) -> TextclfError | None:
        clock = Clock(self._request.budget, self._began or time.monotonic(), self._is_stopped)
        try:
            from textclf.tuning.search import Search

            assert claim.plan
            state = Search(self._request, claim.plan, self._shelf, clock).run()
        except Exception as error:
            self._shelf.close("failed", failure := TextclfError.wrap(error))
            if self.session.status().state != "failed":
                Recorder(self.session).record_end("failed", failure)
            return failure
        self._shelf.close(state)
        return None

    def _is_stopped(self) -> bool:
        if self.session.is_told_to_end():
            self._stopping.set()
        return self._stopping.is_set()

    def _give_up_turn(self) -> None:
        """A search is never handed over: its budget would mean nothing in another process's queue."""
        Recorder(self.session).record_end("stopped")
        self._shelf.close("stopped")


def start_search(
    data: Source | Dataset,
    request: Request,
    store: SessionStore,
    name: str | None = None,
    edits: PathLike | None = None,
    began: float | None = None,
) -> BackgroundSearch:
    """Read and check the data, then start the search or queue it.

    Its budget runs from this call, or from `began` by `time.monotonic`, or from its turn if it must wait.
    """
    reading = time.monotonic()
    for model in request.models:
        checked(request.settings(model))
    settings = request.settings(DEFAULT_MODEL)
    plan = Plan.make(with_edits(read_for(data, settings), store, edits), settings)
    claim = claim_planned(
        plan, checked(settings), store, name, read_seconds=time.monotonic() - reading, trial=1
    )
    try:
        shelf = Shelf(
            claim.session, Standing(budget=request.budget, metric=Selection(settings, plan.problem).metric)
        )
    except BaseException:
        claim.release()
        shutil.rmtree(claim.session.path, ignore_errors=True)
        raise
    return BackgroundSearch(claim, request, shelf, None if unfinished_runs() else began or reading)
