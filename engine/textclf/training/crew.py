"""Threads that each run whole shards of a batch on one core.

torch's own threads meet at a spinning barrier after every small operation, which is slower here and collapses
when a neighbour takes one of the cores. These meet once or twice a step, and sleep while they wait.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

from textclf.training.cpu import shard_threads

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")


class Crew:
    def __init__(self, size: int, pool: ThreadPoolExecutor) -> None:
        self.size = size
        self._pool = pool

    def map(self, work: Callable[[ItemT], ResultT], items: Sequence[ItemT]) -> list[ResultT]:
        """Results come in the items' order, whichever thread ran each."""
        if self.size == 1 or len(items) == 1:
            return [work(item) for item in items]
        results: dict[int, ResultT] = {}
        waiting = iter(list(enumerate(items)))

        def take_turns() -> None:
            for index, item in waiting:
                results[index] = work(item)

        helpers = [self._pool.submit(take_turns) for _ in range(min(self.size, len(items)) - 1)]
        try:
            take_turns()
        finally:
            for _ in waiting:  # After an error or Ctrl-C, leave the helpers nothing more to start.
                pass
        for helper in helpers:
            helper.result()
        return [results[index] for index in range(len(items))]


@contextmanager
def crew_for(device: torch.device, threads: int) -> Iterator[Crew]:
    """The calling thread and its helpers, each limited to one core while the crew lasts."""
    size = 1 if device.type != "cpu" else shard_threads(threads)
    before = _use_one_core()
    try:
        with ThreadPoolExecutor(max(size - 1, 1), "textclf-shard", initializer=_use_one_core) as pool:
            yield Crew(size, pool)
    finally:
        torch.set_num_threads(before)


def _use_one_core() -> int:
    before = torch.get_num_threads()  # Also makes torch set this thread up now, not over our choice later.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # Gradients fading through a long text become very slow to multiply.
    return before
