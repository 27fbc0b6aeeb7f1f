"""Taking a model, a report or a run's settings out of a session."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.exporting.formats import FORMATS, format_of
    from textclf.exporting.whole import Exported, export_session

__all__ = ["FORMATS", "Exported", "export_session", "format_of"]
__getattr__ = lazy_exports(
    __name__,
    {"Exported": "whole", "export_session": "whole", "FORMATS": "formats", "format_of": "formats"},
)
