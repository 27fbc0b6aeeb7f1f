"""Whether a process is running a session: an OS lock, and a heartbeat for other hosts on a shared disk."""

import fcntl
import os
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path

from textclf.errors import SessionError

HEARTBEAT_SECONDS = 5
PRESUMED_DEAD_SECONDS = 60


class RunLock:
    """Held for as long as a run lasts. The OS releases it however the process ends."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("a")
        self._released = threading.Event()
        self._acquire()
        self._file.truncate(0)
        self._file.write(socket.gethostname())
        self._file.flush()
        self._heart = threading.Thread(target=self._beat, name="textclf-heartbeat", daemon=True)
        self._heart.start()

    def release(self) -> None:
        self._released.set()
        self._heart.join()
        self._path.unlink(missing_ok=True)
        self._file.close()

    def _acquire(self) -> None:
        for _ in range(50):  # `is_held` takes the lock for an instant.
            with suppress(BlockingIOError):
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            time.sleep(0.02)
        self._file.close()
        raise SessionError("Session in use", f"another process is running {self._path.parent.name}")

    def _beat(self) -> None:
        while not self._released.wait(HEARTBEAT_SECONDS):
            with suppress(OSError):
                os.utime(self._file.fileno())


def is_held(path: Path) -> bool:
    try:
        with path.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            silent_for = time.time() - os.fstat(lock.fileno()).st_mtime
            # Some shared file systems keep locks within one host.
            return lock.read() != socket.gethostname() and silent_for < PRESUMED_DEAD_SECONDS
    except BlockingIOError:
        return True
    except FileNotFoundError:
        return False
