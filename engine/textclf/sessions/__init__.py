"""Saved runs. Listing, reading and replaying them imports neither torch nor NumPy."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.sessions.result import Result, read_result
    from textclf.sessions.session import Session, Status
    from textclf.sessions.store import Listing, SessionStore
    from textclf.sessions.timeline import Timeline
    from textclf.sessions.view import RunView

__all__ = ["Listing", "Result", "RunView", "Session", "SessionStore", "Status", "Timeline", "read_result"]
__getattr__ = lazy_exports(
    __name__,
    {
        "Listing": "store",
        "Result": "result",
        "RunView": "view",
        "Session": "session",
        "SessionStore": "store",
        "Status": "session",
        "Timeline": "timeline",
        "read_result": "result",
    },
)
