"""Taking a model, a report or a run's settings out of a session."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.exporting.formats import FORMATS as FORMATS
    from textclf.exporting.formats import format_of as format_of
    from textclf.exporting.whole import Exported as Exported
    from textclf.exporting.whole import export_session as export_session

__getattr__ = lazy_exports(__name__)
