"""The runs that this process trains, one after another. They outlive the screen, so this knows no Textual."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress

from textclf import training, tuning
from textclf.sessions import Session


class Trainer:
    def __init__(self) -> None:
        self.runs: list[training.BackgroundRun] = []
        self.stopping = False
        self.handing_over = False  # Set this to have `finish` give the runs to a detached process.
        self._not_starting = threading.Event()
        self._not_starting.set()

    @property
    def starting(self) -> bool:
        return not self._not_starting.is_set()

    @property
    def unfinished(self) -> list[training.BackgroundRun]:
        return [run for run in self.runs if not run.wait(0)]

    @property
    def busy(self) -> bool:
        return self.starting or bool(self.unfinished)

    @property
    def searches(self) -> list[training.BackgroundRun]:
        """Unfinished ones. They are never handed over: quitting ends each with its best trial so far."""
        return [run for run in self.unfinished if isinstance(run, tuning.BackgroundSearch)]

    def reserve(self) -> None:
        """Count as busy from now, ahead of a `start` on another thread."""
        self.stopping = False
        self._not_starting.clear()

    def start(self, begin: Callable[[], training.BackgroundRun]) -> training.BackgroundRun:
        """Blocks while the data is checked."""
        try:
            self.runs.append(run := begin())
            if self.stopping:
                self.stop()
            return run
        finally:
            self._not_starting.set()

    def stop(self) -> None:
        self.stopping = True
        for run in reversed(self.unfinished):  # Or a queued one might start as the one before it ends.
            run.request_stop()

    def finish(self) -> list[Session]:
        """Wait for the runs to end, and return any that were handed over. Ctrl-C stops and saves."""
        try:
            self._not_starting.wait()
            if self.handing_over and self.unfinished and not self.stopping:
                return training.hand_over()
            for run in self.unfinished:
                with suppress(OSError):
                    run.session.request_pause(False)  # Nobody is left to lift it.
                run.wait()
        except KeyboardInterrupt:
            self.stop()
            return self.finish()
        return []
