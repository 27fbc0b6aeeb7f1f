"""Whether a process is running a session: an OS lock, and a heartbeat for other hosts on a shared disk."""

import fcntl
import os
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path

from textclf.errors import SessionError
from textclf.sessions.files import match_folder_access, naming

HEARTBEAT_SECONDS = 5.0
PRESUMED_DEAD_SECONDS = 60  # Far above the heartbeat, because hosts' clocks and caches lag.


class RunLock:
    """Held for as long as a run is queued or under way. The OS releases it however the process ends."""

    def __init__(self, path: Path, inherited: int | None = None) -> None:
        """A child that has `inherited` the descriptor holds the same lock, with no gap in between."""
        self.descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600) if inherited is None else inherited
        try:
            if inherited is None:
                self._acquire(path)
        except BaseException:
            os.close(self.descriptor)
            raise
        self._let_go = threading.Event()
        self._heart = threading.Thread(target=self._beat, name="textclf-heartbeat", daemon=True)
        self._heart.start()

    def release(self) -> None:
        with suppress(OSError):
            os.ftruncate(self.descriptor, 0)
        self.leave_to_child()

    def leave_to_child(self) -> None:
        self._let_go.set()
        self._heart.join()
        os.close(self.descriptor)

    def _acquire(self, path: Path) -> None:
        for _ in range(25):  # `is_held` takes the lock for an instant.
            if (locked := _try_lock(self.descriptor, fcntl.LOCK_EX)) is not False:
                break
            time.sleep(0.02)
        if locked is False or _still_beats(path, locks_work=bool(locked)):
            advice = "Watch it with `attach`, or end it with `stop`."
            raise SessionError("Session in use", f"another process is running {path.parent.name}", advice)
        match_folder_access(path)
        os.ftruncate(self.descriptor, 0)
        with naming(path):
            os.write(self.descriptor, socket.gethostname().encode())

    def _beat(self) -> None:
        while not self._let_go.wait(HEARTBEAT_SECONDS):
            with suppress(OSError):
                os.utime(self.descriptor)


def is_held(path: Path) -> bool:
    try:
        with path.open("rb") as lock:
            locked = _try_lock(lock.fileno(), fcntl.LOCK_SH)
        return locked is False or _last_beat(path, locks_work=bool(locked)) is not None
    except FileNotFoundError:
        return False


def _try_lock(descriptor: int, kind: int) -> bool | None:
    """None where the file system has no locks, as on some clusters."""
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        return None
    return True


def _last_beat(path: Path, locks_work: bool) -> float | None:
    """Of a holder that the lock cannot speak for: some shared file systems keep locks within one host."""
    with path.open() as lock:
        host, beat = lock.read(), os.fstat(lock.fileno()).st_mtime
    unseen = host and not (locks_work and host == socket.gethostname())
    return beat if unseen and time.time() - beat < PRESUMED_DEAD_SECONDS else None


def _still_beats(path: Path, locks_work: bool) -> bool:
    """Listens for a new beat: a requeued job may start on another host seconds after it was killed."""
    if (first := _last_beat(path, locks_work)) is None:
        return False
    for _ in range(4):
        time.sleep(HEARTBEAT_SECONDS)
        if (latest := _last_beat(path, locks_work)) != first:
            return latest is not None
    return False
