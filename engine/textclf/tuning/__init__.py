"""Searching models and settings within a budget of time. Reading a leaderboard needs no Optuna or NumPy."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.tuning.board import Board as Board
    from textclf.tuning.board import Trial as Trial
    from textclf.tuning.request import Request as Request
    from textclf.tuning.request import choose_request as choose_request
    from textclf.tuning.result import SearchResult as SearchResult
    from textclf.tuning.result import read_search_result as read_search_result
    from textclf.tuning.starting import BackgroundSearch as BackgroundSearch
    from textclf.tuning.starting import start_search as start_search

__getattr__ = lazy_exports(__name__)
