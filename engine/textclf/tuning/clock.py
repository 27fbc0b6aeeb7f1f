"""How much of a search's budget is left."""

import time
from collections.abc import Callable
from dataclasses import dataclass

# Kept back for the interpreter to start and exit, and for a test that is slower than its rehearsal.
SPARE_SHARE, MOST_SPARE_SECONDS = 0.04, 15
GRACE_SHARE = 0.04  # Past the budget, rather than lose a better model that only lacks its test.


@dataclass
class Clock:
    budget: float
    began: float  # By `time.monotonic`.
    is_stopped: Callable[[], bool]
    reserve: float = 0  # For the leader's test.

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    @property
    def left(self) -> float:
        """For trials."""
        return self.budget - min(self.budget * SPARE_SHARE, MOST_SPARE_SECONDS) - self.reserve - self.seconds

    @property
    def is_over(self) -> bool:
        return self.left <= 0 or self.is_stopped()

    def allows(self, test_seconds: float) -> bool:
        """Whether a test that began now would end in time. Whoever has stopped the search waits for it."""
        return self.is_stopped() or self.seconds + test_seconds <= self.budget * (1 + GRACE_SHARE)
