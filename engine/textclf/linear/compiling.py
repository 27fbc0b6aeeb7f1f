"""How the hot loops are compiled and run: cached where possible, without the GIL, on Python threads.

numba's own thread pool can abort the process when two threads use it at once, as a run and a prompt would.
Kernels allocate nothing, which keeps their compilation short and lets them do without reference counts.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])
ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")


class _ForLoading:
    """numba's context, less the refresh that imports its compiler and SciPy. Cached code needs neither."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def refresh(self) -> None:
        pass


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(signature, _ForLoading(context))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # A full disk costs the next process a compilation, and no more.
            super().save_overload(signature, compiled)


def kernel(function: FunctionT) -> FunctionT:
    compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function)
    with suppress(RuntimeError):  # Raised if neither the package's folder nor the user's cache is writable.
        compiled._cache = _OptionalCache(function)
    return cast(FunctionT, compiled)


def inlined(function: FunctionT) -> FunctionT:
    """For a few lines that kernels of the same file share."""
    return cast(FunctionT, njit(inline="always")(function))


def needs_compiling(compiled: Any) -> bool:
    """Whether a kernel is neither in memory nor cached since its file last changed."""
    if compiled.signatures:
        return False
    source, folder = Path(compiled.py_func.__code__.co_filename), compiled.stats.cache_path
    indexes = Path(folder).glob(f"{source.stem}.{compiled.__name__}-*.nbi") if folder else ()
    return all(index.stat().st_mtime < source.stat().st_mtime for index in indexes)


def in_parallel(
    work: Callable[[ItemT], ResultT], items: Sequence[ItemT], threads: int, given_up: Event | None = None
) -> list[ResultT]:
    """An error or Ctrl+C waits for the work in hand. Long work can watch `given_up`, and end sooner."""
    if threads == 1 or len(items) <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(threads, len(items)), "textclf-linear") as pool:
        try:
            return list(pool.map(work, items))
        except BaseException:
            if given_up:
                given_up.set()
            raise
