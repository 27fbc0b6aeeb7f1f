"""Working through an audit's findings and editing as one goes. Rows are places in the source's Dataset."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.reviewing.findings import Audited as Audited
    from textclf.reviewing.findings import Judgement as Judgement
    from textclf.reviewing.review import Review as Review
    from textclf.reviewing.worklists import GroupList as GroupList
    from textclf.reviewing.worklists import Worklist as Worklist

__getattr__ = lazy_exports(__name__)
