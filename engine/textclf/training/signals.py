"""Turning Ctrl-C and a scheduler's SIGTERM into a request to stop and save."""

import signal
from collections.abc import Sequence
from typing import Protocol


class Stoppable(Protocol):
    def request_stop(self) -> None: ...


def stop_on_signals(runs: Sequence[Stoppable]) -> list[int]:
    """Returns a list that each signal is added to. A second Ctrl-C kills; SIGTERM often comes twice."""
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        if number == signal.SIGINT:
            signal.signal(number, signal.SIG_DFL)
        for run in runs:
            run.request_stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    return received
