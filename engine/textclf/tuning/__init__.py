"""Searching models and settings within a budget of time. Reading a leaderboard needs no Optuna or NumPy."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.tuning.board import Board, Trial
    from textclf.tuning.request import Request, choose_request
    from textclf.tuning.result import SearchResult, read_search_result
    from textclf.tuning.starting import BackgroundSearch, start_search

__all__ = [
    "BackgroundSearch",
    "Board",
    "Request",
    "SearchResult",
    "Trial",
    "choose_request",
    "read_search_result",
    "start_search",
]
__getattr__ = lazy_exports(
    __name__,
    {
        "BackgroundSearch": "starting",
        "Board": "board",
        "Request": "request",
        "SearchResult": "result",
        "Trial": "board",
        "choose_request": "request",
        "read_search_result": "result",
        "start_search": "starting",
    },
)
