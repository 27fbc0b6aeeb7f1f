"""A run on a thread of its own. It never waits for whoever started it, who follows it through its log."""

import threading
from collections.abc import Callable

from textclf.data import Dataset, Source
from textclf.errors import TextclfError, TrainingError
from textclf.sessions.liveness import RunLock
from textclf.sessions.session import Session
from textclf.sessions.store import SessionStore
from textclf.settings import Settings
from textclf.training.plan import Plan, create_run
from textclf.training.runner import Runner

_one_run_at_a_time = threading.Lock()


class BackgroundRun:
    def __init__(self, session: Session, plan: Plan | None, release: Callable[[], None]) -> None:
        self.session = session
        self.failure: TextclfError | None = None  # Any.
        self.error: TextclfError | None = None  # A failure that the log could not take, such as a full disk.
        self._release = release
        self._lock = RunLock(session.lock_file)
        self._done = threading.Event()
        threading.Thread(target=self._run, args=(plan,), name="textclf-run").start()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the run has ended."""
        return self._done.wait(seconds)

    def _run(self, plan: Plan | None) -> None:
        try:
            try:
                self.failure = Runner(self.session, plan).run()
            finally:
                self.session.stop_file.unlink(missing_ok=True)
                self.session.pause_file.unlink(missing_ok=True)
                self._lock.release()
        except Exception as error:
            self.failure = self.error = TextclfError.wrap(error)
        finally:
            self._release()
            self._done.set()


def start_run(
    data: Source | Dataset, settings: Settings, store: SessionStore, name: str | None = None
) -> BackgroundRun:
    """Read and check the data, which can take a while, then make the session and start training."""
    if not _one_run_at_a_time.acquire(blocking=False):
        raise TrainingError(
            "A run is under way", "one process trains one run at a time", "Wait for it, or stop it."
        )
    try:
        return BackgroundRun(*create_run(data, settings, store, name), release=_one_run_at_a_time.release)
    except BaseException:
        _one_run_at_a_time.release()
        raise
