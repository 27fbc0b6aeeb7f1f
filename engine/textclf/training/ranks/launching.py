"""Starting a rank for each device of this machine, and failing the run if one of them dies."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from textclf.errors import TextclfError
from textclf.processes import start_python
from textclf.sessions.events import ACTIVE_STATES
from textclf.sessions.liveness import RunLock
from textclf.sessions.session import Session
from textclf.sessions.timeline import Timeline
from textclf.training.ranks import LOST_RANK, lost_rank
from textclf.training.recorder import Recorder

GRACE_SECONDS = 15  # For rank 0 to notice a death by itself and score the best checkpoint.
POLL_SECONDS = 0.1


def run_ranks(session: Session, lock: RunLock, count: int) -> TextclfError | None:
    """Returns the run's failure, if any."""
    with TemporaryDirectory() as scratch:
        ranks = [_start(session, lock, Path(scratch), rank, count) for rank in range(count)]
        try:
            dead = _first_death(ranks)
        finally:
            for process in ranks:
                process.kill()
                process.wait()
        run = Timeline(session).view()
        if dead is None or (run.state not in ACTIVE_STATES and not run.error):
            return run.error
        status = ranks[dead].returncode
        last_words = Path(scratch, f"{dead}.log").read_text(errors="replace").strip().rpartition("\n")[2]
    how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}: {last_words}"
    if run.error and run.error.title != LOST_RANK:
        return run.error
    failure = lost_rank(f"rank {dead} {how}")
    Recorder(session).record_end("failed", failure)
    return failure


def _start(
    session: Session, lock: RunLock, scratch: Path, rank: int, count: int
) -> "subprocess.Popen[bytes]":
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    environment = {
        "RANK": str(rank),
        "LOCAL_RANK": str(rank),
        "WORLD_SIZE": str(count),
        "LOCAL_WORLD_SIZE": str(count),
    }
    environment |= {"GLOO_SOCKET_IFNAME": loopback, "NCCL_SOCKET_IFNAME": loopback}
    arguments = [(scratch / "rendezvous").as_uri(), str(session.path), str(lock.descriptor)]
    with (scratch / f"{rank}.log").open("wb") as log:
        return start_python(
            "textclf.training.ranks.process",
            arguments,
            env=os.environ | environment,
            stderr=log,
            # If this process is killed, rank 0 goes on, and the session must stay locked for as long.
            pass_fds=[lock.descriptor] if rank == 0 else [],
        )


def _first_death(ranks: list["subprocess.Popen[bytes]"]) -> int | None:
    """Waits for rank 0 to end, or for some time after another has died."""
    dead, deadline = None, float("inf")
    while time.monotonic() < deadline:
        statuses = [process.poll() for process in ranks]
        if dead is None and any(statuses):
            dead = min(range(len(ranks)), key=lambda rank: (not statuses[rank], statuses[rank] or 0))
            deadline = time.monotonic() + GRACE_SECONDS
        if statuses[0] is not None:
            break
        time.sleep(POLL_SECONDS)
    return dead
