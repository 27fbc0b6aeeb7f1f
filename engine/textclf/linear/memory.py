"""Working through large blocks, so that what each one becomes can take its place in memory."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from textclf.browsing.memory import releasing_memory
from textclf.linear.compiling import ItemT, ResultT, in_parallel

ITEMS_A_RELEASE = 16  # Memory that was handed back is slow to get again, so small jobs hand back none.


def releasing_after(blocks: int) -> AbstractContextManager[None]:
    """For work on this many blocks."""
    return nullcontext() if blocks < ITEMS_A_RELEASE else releasing_memory()


def using_up(work: Callable[[ItemT], ResultT], items: list[ItemT], threads: int) -> list[ResultT]:
    """As `in_parallel`, but empties the list, and lets go of each item once it is done."""
    waiting = dict(enumerate(items, 1))
    items.clear()

    def use(number: int) -> ResultT:
        with nullcontext() if number % ITEMS_A_RELEASE else releasing_memory():
            return work(waiting.pop(number))

    with releasing_after(len(waiting)):
        return in_parallel(use, list(waiting), threads)
