"""Turning Ctrl-C and a scheduler's SIGTERM into a request to stop and save."""

import signal
from collections.abc import Sequence

from textclf.sessions.session import Session


def stop_on_signals(sessions: Sequence[Session]) -> list[int]:
    """Returns a list that each signal is added to. A second Ctrl-C kills; SIGTERM often comes twice."""
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        if number == signal.SIGINT:
            signal.signal(number, signal.SIG_DFL)
        for session in sessions:
            session.request_stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    return received
