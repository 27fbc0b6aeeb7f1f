"""Runs on threads of their own, one at a time. They never wait for whoever follows their logs."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from textclf.data import Dataset, Source
from textclf.errors import TextclfError
from textclf.sessions.events import ACTIVE_STATES
from textclf.sessions.session import Session
from textclf.sessions.store import PathLike, SessionStore
from textclf.settings import Settings
from textclf.training.claiming import Claim, claim_again, claim_new
from textclf.training.recorder import Recorder
from textclf.training.runner import Runner

if TYPE_CHECKING:
    from textclf.training.ranks.team import Team

QUEUE_POLL_SECONDS = 0.2
_unfinished: list["BackgroundRun"] = []
_joining = threading.Lock()


class BackgroundRun:
    """It is queued until this process's earlier runs have ended."""

    def __init__(self, claim: Claim, team: "Team | None" = None) -> None:
        self.session, self._team = claim.session, team
        self.failure: TextclfError | None = None  # Any.
        self.error: TextclfError | None = None  # One that the log could not take, such as a full disk.
        self.handed_back: Claim | None = None  # Set, still locked, if it ended for another process to go on.
        self._done = threading.Event()
        with _joining:
            earlier = list(_unfinished)
            _unfinished.append(self)
        threading.Thread(target=self._run, args=(claim, earlier), name="textclf-run").start()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the run has ended."""
        return self._done.wait(seconds)

    def request_stop(self) -> None:
        self.session.request_stop()

    def _execute(self, claim: Claim) -> TextclfError | None:
        devices = Settings.model_validate(claim.session.manifest.settings).devices
        if len(devices) > 1 and not self._team:
            from textclf.training.ranks.launching import run_ranks

            return run_ranks(claim.session, claim.lock, len(devices))
        return Runner(claim.session, claim.plan, self._team).run()

    def _give_up_turn(self) -> None:
        if self.session.stop_file.exists():
            Recorder(self.session).record_end("stopped")

    def _run(self, claim: Claim, earlier: list["BackgroundRun"]) -> None:
        session = self.session
        try:
            if self._wait_for_turn(earlier):
                self.failure = self._execute(claim)
            else:
                self._give_up_turn()
            if session.hand_over_file.exists() and session.status().state in ACTIVE_STATES:
                self.handed_back = Claim(session, claim.lock)
        except Exception as error:
            self.failure = self.error = TextclfError.wrap(error)
        finally:
            with suppress(OSError):
                session.hand_over_file.unlink(missing_ok=True)
            if not self.handed_back:
                claim.release()
            with _joining:
                _unfinished.remove(self)
            self._done.set()

    def _wait_for_turn(self, earlier: list["BackgroundRun"]) -> bool:
        while True:
            is_turn = all(run.wait(QUEUE_POLL_SECONDS) for run in earlier)
            if self.session.is_told_to_end():
                return False
            if is_turn:
                return True


def start_run(
    data: Source | Dataset,
    settings: Settings,
    store: SessionStore,
    name: str | None = None,
    edits: PathLike | None = None,
) -> BackgroundRun:
    """Read and check the data, which can take a while, then make the session and start or queue it."""
    return BackgroundRun(claim_new(data, settings, store, name, edits))


def resume_run(session: Session, epochs: int | None = None) -> BackgroundRun:
    """Check that the data is as it was, then go on from the last checkpoint, up to `epochs` if given."""
    return BackgroundRun(claim_again(session, {"epochs": epochs}))


def unfinished_runs() -> list[BackgroundRun]:
    """This process's run and those queued behind it, in order."""
    with _joining:
        return list(_unfinished)
