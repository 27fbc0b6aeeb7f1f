"""Calling off long work. Its caller gives a function that says whether it is still wanted."""

from collections.abc import Callable

from textclf.errors import TextclfError

Cancelled = Callable[[], bool] | None  # None where the work is never called off.


class CancelledError(TextclfError):
    """The caller's `cancelled` returned true."""


def stop_if(cancelled: Cancelled) -> None:
    if cancelled and cancelled():
        raise CancelledError("Cancelled")
