"""Saved runs. Listing, reading and replaying them imports neither torch nor NumPy."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.sessions.result import Result as Result
    from textclf.sessions.result import read_result as read_result
    from textclf.sessions.session import Session as Session
    from textclf.sessions.store import Listing as Listing
    from textclf.sessions.store import SessionStore as SessionStore
    from textclf.sessions.timeline import Timeline as Timeline
    from textclf.sessions.view import RunView as RunView

__getattr__ = lazy_exports(__name__)
