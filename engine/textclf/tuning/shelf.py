"""A search's folders. The best trial so far always has the winner's, so that no crash can hide it."""

import shutil
from typing import Any

from textclf.errors import TextclfError
from textclf.sessions.events import Phase, State
from textclf.sessions.files import append_record
from textclf.sessions.liveness import RunLock
from textclf.sessions.session import SEARCH_LOCK, SEARCH_LOG, NameTakenError, Session
from textclf.sessions.store import SessionStore
from textclf.training.recorder import Recorder, as_failure
from textclf.tuning.board import Standing, Trial, merit

MOST_KEPT = 500  # Losers whose curves are kept. An hour on small data makes tens of thousands.
LEADING = "Tuning goes on, and this trial leads"


class Shelf:
    def __init__(self, winner: Session, standing: Standing) -> None:
        self.winner, self.standing = winner, standing
        self.store = SessionStore(winner.trials_folder)
        self._losers: list[Trial] = []
        try:
            self.store.root.mkdir()
        except FileExistsError:
            raise NameTakenError(self.store.root) from None
        self.store.root.chmod(winner.path.stat().st_mode)
        self._lock = RunLock(self.store.root / SEARCH_LOCK)
        self.announce()

    def record(self, record: Trial | Standing) -> None:
        append_record(self.store.root / SEARCH_LOG, record)

    def announce(self, **changes: Any) -> None:
        self.standing = Standing(**self.standing.model_dump(exclude={"time"}) | changes)
        self.record(self.standing)

    def notice(self, text: str) -> None:
        if text not in self.standing.notices:
            self.announce(notices=(*self.standing.notices, text))

    def close(self, state: State, error: TextclfError | None = None) -> None:
        try:
            self.announce(state=state, phase="", failure=as_failure(error))
        finally:
            self._lock.release()

    def hold_leader(self) -> None:
        """It counts as running until it has been tested. So after a crash, `resume` finishes it."""
        _hold(self.winner)

    def promote(self, trial: Trial, over: Trial) -> None:
        """The search's lock on the winner's folder, and any request to it, pass to the new leader."""
        new, old = self._session_of(trial), self._session_of(over)
        _hold(new)
        self.winner.lead_change_file.touch()  # Whoever misses the folder meanwhile waits for it.
        try:
            self.winner.path.rename(old.path)
            for file in (old.lock_file, old.stop_file, old.hand_over_file, old.prompts_file):
                if file.exists():
                    file.replace(new.path / file.name)
            new.path.rename(self.winner.path)
        finally:
            self.winner.lead_change_file.unlink()
        self.announce(leader=trial.number)
        if over.state != "failed":
            recorder = Recorder(old)
            recorder.reopen()
            recorder.record_end("finished" if over.state == "finished" else "stopped")
        self.discard(over)

    def discard(self, trial: Trial) -> None:
        """Leave a loser only what a replay needs."""
        session = self._session_of(trial)
        kept = (session.manifest_file, session.status_file, session.events_file, session.edits_file)
        shutil.rmtree(session.model_folder, ignore_errors=True)
        for file in session.path.iterdir():
            if file not in kept:
                file.unlink()
        self._losers.append(trial)
        if len(self._losers) > MOST_KEPT:
            others = (each for each in self._losers if each.number > 1)
            worst = min(others, key=lambda each: merit(self.standing.metric, each.score))
            self._losers.remove(worst)
            shutil.rmtree(self._session_of(worst).path, ignore_errors=True)

    def _session_of(self, trial: Trial) -> Session:
        return Session(self.store.root / trial.name)


def _hold(session: Session) -> None:
    recorder = Recorder(session)
    recorder.reopen()
    recorder.record(Phase(name=LEADING))
