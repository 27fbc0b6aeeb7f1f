"""Starting, opening and following runs for the app."""

from __future__ import annotations

import gc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from textclf import training, tuning
from textclf.errors import TextclfError
from textclf.sessions import Session
from textclf.sessions.events import ACTIVE_STATES
from textclf_tui.display import shown
from textclf_tui.jobs import LatestJob
from textclf_tui.open_run import OpenRun
from textclf_tui.threads import run_in_thread
from textclf_tui.trainer import Trainer

if TYPE_CHECKING:
    from textclf.data import Dataset
    from textclf_tui.app import Workbench

LIVE_SECONDS = 1.0  # Between redraws. Each takes the interpreter from the training thread.
REPLAY_SECONDS = 0.2
ANSWER_SECONDS = 0.3  # A run has usually obeyed a request by then.


class Runs:
    def __init__(self, app: Workbench) -> None:
        self._app = app
        self.trainer = Trainer()
        self.open: OpenRun | None = None
        self.board: tuning.Board | None = None  # The open run's search, or else one that is under way.
        # By model: what `auto` would give it, or "" while that is found out.
        self.devices: dict[str, str] = {}
        self._unreported: list[training.BackgroundRun] = []  # Our own, until their end has been announced.
        self.elsewhere: list[Session] = []  # Under way when the app started, and still so.
        self._opening = LatestJob(app)
        self._last_tick = monotonic()

    def follow(self) -> None:
        self._app.set_interval(LIVE_SECONDS, self.poll)
        self._frames = self._app.set_interval(REPLAY_SECONDS, self._next_frame, pause=True)

    def look_for_others(self) -> None:
        """Say if a run is going on in the background."""

        def work() -> list[Session]:
            return [each.session for each in self._app.store.listings() if each.status.state in ACTIVE_STATES]

        def done(sessions: list[Session]) -> None:
            own = {run.session.path for run in self.trainer.runs}
            self.elsewhere = [session for session in sessions if session.path not in own]
            if self.elsewhere and not self.open:
                name = shown(self.elsewhere[0].name)
                self._app.notify(f"{name} is running in the background. 5 lists it.", markup=False)
                self._app.show_run()

        run_in_thread(self._app, work, done, failed=lambda _: None)  # Sessions says why, when it is asked.

    @property
    def is_opening(self) -> bool:
        return self._opening.running

    def warm_up(self) -> None:
        """Import what the chosen model trains with, while the user reads."""
        settings = self._app.settings.model_copy(update={"device": "auto"})

        def work() -> str:
            device = training.warm_up(settings)
            gc.freeze()  # Or each full collection walks all of torch while a key waits.
            return device

        def done(device: str) -> None:
            self.devices[settings.model] = device
            self._app.show_run()

        if settings.model not in self.devices:
            self.devices[settings.model] = ""
            run_in_thread(self._app, work, done, daemon=False)

    def start(self, dataset: Dataset, name: str | None, started: Callable[[], object]) -> None:
        settings, store = self._app.settings, self._app.store
        self.warm_up()
        self._begin(lambda: training.start_run(dataset, settings, store, name), started)

    def tune(
        self, dataset: Dataset, request: tuning.Request, name: str | None, started: Callable[[], object]
    ) -> None:
        store, began = self._app.store, monotonic()
        self._begin(lambda: tuning.start_search(dataset, request, store, name, began=began), started)

    def resume(self, session: Session, epochs: int | None, started: Callable[[], object]) -> None:
        self._begin(lambda: training.resume_run(session, epochs), started)

    def open_session(
        self, session: Session, replay_speed: float | None = None, then: Callable[[], object] | None = None
    ) -> None:
        self._open(lambda: (OpenRun(session, replay_speed), tuning.Board.around(session)), then)

    def open_trial(self, session: Session, then: Callable[[], object] | None = None) -> None:
        """One of those on the board, which stays as it is."""
        board = self.board
        self._open(lambda: (OpenRun(session), board), then)

    def close(self) -> None:
        self._opening.cancel()
        self._take_board(None)
        self._show(None)

    @property
    def is_searching(self) -> bool:
        """Whether the open run belongs to a search that is under way."""
        return bool(self.open and self.board and self.board.is_live and self.board.holds(self.open.session))

    def stop_search(self) -> None:
        if self.board and self.board.is_live:
            self._request(Session.request_stop, self.board.winner)

    def is_open(self, session: Session) -> bool:
        return self.open is not None and self.open.session.path == session.path

    def toggle_pause(self) -> None:
        if self.open:
            self._request(lambda run: run.request_pause(not run.pause_file.exists()), self.open.session)

    def stop(self) -> None:
        if self.open:
            self._request(Session.request_stop, self.open.session)

    def steer_replay(self, method: str, *arguments: float) -> None:
        if self.open and self.open.replay:
            self._advance_replay()
            getattr(self.open.replay, method)(*arguments)
            self._show(self.open)

    def end_replay(self) -> None:
        if self.open:
            self.open.replay = None
            self._show(self.open)

    def poll(self) -> None:
        ended = [run for run in self._unreported if run.wait(0)]
        others, self.elsewhere = self.elsewhere, [each for each in self.elsewhere if each.is_running()]
        if self._follow_board() | self._update() or ended or others != self.elsewhere:
            self._app.show_run()
        for run in ended:
            self._unreported.remove(run)
            following = self._unreported[0].session if self._unreported else None
            run_in_thread(self._app, partial(_outcome, run), partial(self._announce, following))

    def _open(
        self, read: Callable[[], tuple[OpenRun, tuning.Board | None]], then: Callable[[], object] | None
    ) -> None:
        def done(opened: tuple[OpenRun, tuning.Board | None]) -> None:
            self._take_board(opened[1])
            self._show(opened[0])
            self._app.set_timer(ANSWER_SECONDS, self.poll)
            if then:
                then()

        self._opening.start(lambda _: read(), done, self._app.show_error)

    def _take_board(self, board: tuning.Board | None) -> None:
        if board or not (self.board and self.board.is_live):
            self.board = board

    def _follow_board(self) -> bool:
        """When the lead changes, two trials trade folders. Whoever had either open is shown the leader."""
        if not (board := self.board) or board.state == "interrupted":
            return False
        try:
            if was_live := board.is_live:
                board.refresh()
        except OSError as error:
            self.board = None
            self._app.show_error(error)
        if self.open and board.holds(session := self.open.session) and not self._opening.running:
            is_leader = session.manifest.trial == board.standing.leader
            if is_leader != (session.path == board.winner.path):
                self.open_trial(Session(board.winner.path))
        return was_live

    def _begin(self, begin: Callable[[], training.BackgroundRun], started: Callable[[], object]) -> None:
        """Start a run and show it, or queue it behind the one that is shown."""
        is_first = not self.trainer.busy

        def done(run: training.BackgroundRun) -> None:
            self._unreported.append(run)
            if is_first or not self.open:
                self.open_session(run.session)
            else:
                self._take_board(self.board or tuning.Board.around(run.session))
                self._app.notify(f"{shown(run.session.name)} is queued.", markup=False)
                self._app.show_run()
            started()

        def failed(error: TextclfError) -> None:
            self._app.show_run()
            self._app.show_error(error)

        self.trainer.reserve()
        self._app.show_run()
        run_in_thread(self._app, partial(self.trainer.start, begin), done, failed, daemon=False)

    def _announce(self, following: Session | None, run: OpenRun) -> None:
        """Someone who is watching the queue train is taken on to its next run."""
        watched = self._app.tab in ("train", "evaluate") and self.is_open(run.session)
        if following and watched and self._app.tab == "train":
            self.open_session(following)
        if run.view.error:
            self._app.show_error(run.view.error)
        elif following or not watched:
            self._app.notify(f"{shown(run.session.name)} has {run.view.state}.", markup=False)

    def _request(self, request: Callable[[Session], object], session: Session) -> None:
        if session.is_running():
            try:
                request(session)
            except OSError as error:
                self._app.show_error(error)
        self._app.set_timer(ANSWER_SECONDS, self.poll)

    def _show(self, run: OpenRun | None) -> None:
        self.open, self._last_tick = run, monotonic()
        self._update()
        if run and run.replay and run.replay.playing:
            self._frames.resume()
        else:
            self._frames.pause()
        self._app.show_run()

    def _update(self) -> bool:
        try:
            changed = self.open is not None and self.open.update()
        except (TextclfError, OSError) as error:
            self.open = None
            self._app.show_error(error)
            return True
        board, run = self.board, self.open
        if board and board.is_live and run and run.is_live and self.is_open(board.winner):
            run.view = replace(run.view, phase_share=board.share)  # Its own steps say nothing of the search.
        return changed

    def _advance_replay(self) -> None:
        if self.open and self.open.replay:
            self.open.replay.advance(monotonic() - self._last_tick)

    def _next_frame(self) -> None:
        if not self.trainer.busy or monotonic() - self._last_tick >= LIVE_SECONDS:
            self._advance_replay()
            self._show(self.open)


def _outcome(run: training.BackgroundRun) -> OpenRun:
    if run.error:
        raise run.error
    return OpenRun(run.session)
