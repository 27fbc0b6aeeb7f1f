"""Looking through a data set: search, filter, sort and statistics. Slow calls can be cancelled."""

from typing import TYPE_CHECKING

from textclf.browsing.query import Query as Query
from textclf.browsing.query import SortKey as SortKey
from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.browsing.browser import Browser as Browser
    from textclf.browsing.browser import Selection as Selection
    from textclf.browsing.lengths import Lengths as Lengths
    from textclf.browsing.memory import releasing_memory as releasing_memory
    from textclf.browsing.model_view import ModelView as ModelView
    from textclf.browsing.pattern import Pattern as Pattern
    from textclf.browsing.telling import TellingWords as TellingWords

__getattr__ = lazy_exports(__name__)
