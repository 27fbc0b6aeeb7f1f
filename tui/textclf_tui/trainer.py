"""The one run that this process trains. It outlives the screen, so it knows nothing of Textual."""

from __future__ import annotations

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from textclf import training
from textclf.sessions import Session, SessionStore
from textclf.settings import Settings

if TYPE_CHECKING:
    from textclf.data import Dataset


class Trainer:
    def __init__(self, store: SessionStore) -> None:
        self._store = store
        self.stopping = False
        self._not_starting = threading.Event()
        self._not_starting.set()
        self.run: training.BackgroundRun | None = None

    @property
    def starting(self) -> bool:
        return not self._not_starting.is_set()

    @property
    def busy(self) -> bool:
        return self.starting or (self.run is not None and not self.run.wait(0))

    def reserve(self) -> None:
        """Count as busy from now, ahead of a `start` on another thread."""
        self.stopping = False
        self._not_starting.clear()

    def start(self, dataset: Dataset, settings: Settings, name: str | None) -> Session:
        """Blocks while the data is checked."""
        try:
            self.run = training.start_run(dataset, settings, self._store, name)
            if self.stopping:
                self.stop()
            return self.run.session
        finally:
            self._not_starting.set()

    def stop(self) -> None:
        self.stopping = True
        if self.run and not self.run.wait(0):
            self.run.session.request_stop()

    def finish(self) -> None:
        """Wait for the run to end. Nobody is left to lift a pause, and Ctrl-C stops and saves."""
        try:
            self._not_starting.wait()
            if self.run:
                with suppress(OSError):
                    self.run.session.request_pause(False)
                self.run.wait()
        except KeyboardInterrupt:
            self.stop()
            self.finish()
