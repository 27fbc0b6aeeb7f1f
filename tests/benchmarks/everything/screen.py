"""The app on a pseudo-terminal, timed from a key to the paint that answers it."""

import re
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from measuring import Failed, family

from tui.app.terminal import Terminal

SIZE = (160, 45)
_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_QUIET_SECONDS = 15  # With nothing painted and no work done, what is awaited will never come.


def paste(text):
    return f"\x1b[200~{text}\x1b[201~"


class Screen(Terminal):
    def __init__(self, job, *arguments, watched=True):
        self._stalls, self._painted, self.figures = job.folder / "stalls", 0, {}
        watching = {"command": (sys.executable, "-P", Path(__file__).with_name("watched_app.py"))}
        super().__init__(
            *arguments,
            size=SIZE,
            environment={"STALLS_FILE": str(self._stalls)},
            **watching if watched else {},
        )

    def wait_for(self, pattern, since=0):
        """Reads only the newest chunks, so that a long wait takes no CPU from the app."""
        seen, checked, cpu = since, time.perf_counter(), 0
        while self.process.poll() is None:
            while seen < len(self.chunks):
                seen += 1
                if re.search(pattern, self._text(max(since, seen - 3), seen)):
                    self._painted = max(self._painted, self.chunks[seen - 1][0])
                    return self._painted
            if time.perf_counter() - checked > _QUIET_SECONDS:
                if self._cpu() - cpu < _QUIET_SECONDS / 10:
                    break
                checked, cpu = time.perf_counter(), self._cpu()
            time.sleep(0.003)
        last = re.sub(r"[\s─-╿]+", " ", self._text(since, None))[-1500:]
        raise Failed(f"{last}\n{pattern!r} was never painted")

    @contextmanager
    def timed(self, *, from_launch=False, again=False):
        began, cpu = (self.started, 0) if from_launch else (time.perf_counter(), self._cpu())
        yield
        if again:
            self.figures["again"] = self._painted - began
        else:
            self.figures |= {"seconds": self._painted - began, "cpu": self._cpu() - cpu}
        if self._stalls.exists():
            self.figures["stall"] = max(self.figures.get("stall", 0), self._longest_stall(began))

    def _longest_stall(self, began):
        """It waits for the next tick, because a stall is noted only once it is over."""
        while self.process.poll() is None:
            ticks = [tuple(map(float, line.split())) for line in self._stalls.read_text().split("\n")[:-1]]
            if ticks and ticks[-1][1] > self._painted:
                return max(min(woke, self._painted) - max(due, began) for due, woke in ticks)
            time.sleep(0.01)
        raise Failed("The app ended")

    def _text(self, start, end):
        return _SEQUENCE.sub(
            "", b"".join(data for _, data in self.chunks[start:end]).decode(errors="replace")
        )

    def _cpu(self):
        return sum(sum(process.cpu_times()[:4]) for process in family(self.process.pid))
