"""Giving runs to a process with no terminal. Run as a program, it is that process."""

import sys
from collections.abc import Sequence
from pathlib import Path

from textclf.processes import start_python
from textclf.sessions.files import match_folder_access
from textclf.sessions.liveness import RunLock
from textclf.sessions.session import Session
from textclf.training.background import BackgroundRun, unfinished_runs
from textclf.training.claiming import Claim
from textclf.training.signals import stop_on_signals


def detach(claims: Sequence[Claim]) -> None:
    """The new process inherits their locks, so no session looks interrupted for a moment."""
    arguments = [part for claim in claims for part in (str(claim.session.path), str(claim.lock.descriptor))]
    log_file = (
        claims[0].session.path / "detached.log"
    )  # For a failure that the session's own log cannot take.
    try:
        with log_file.open("ab") as log:
            match_folder_access(log_file)
            start_python(
                __name__, arguments, stderr=log, pass_fds=[claim.lock.descriptor for claim in claims]
            )
    finally:
        for claim in claims:
            claim.lock.leave_to_child()


def hand_over() -> list[Session]:
    """Checkpoint this process's run, and let a detached one go on with it and with the queue."""
    runs = unfinished_runs()
    for run in reversed(runs):  # Or a queued one might start as the one before it ends.
        run.session.hand_over_file.touch()
    for run in runs:
        run.wait()
        run.session.request_pause(False)
    claims = [run.handed_back for run in runs if run.handed_back]
    if claims:
        detach(claims)
    return [claim.session for claim in claims]


def _main(arguments: list[str]) -> None:
    sessions = [Session(Path(folder)) for folder in arguments[::2]]
    stop_on_signals(sessions)
    runs = [
        BackgroundRun(Claim(session, RunLock(session.lock_file, int(descriptor))))
        for session, descriptor in zip(sessions, arguments[1::2], strict=True)
    ]
    for run in runs:
        run.wait()
    if errors := [f"{run.session.name}: {run.error}" for run in runs if run.error]:
        sys.exit("\n".join(errors))


if __name__ == "__main__":
    _main(sys.argv[1:])
