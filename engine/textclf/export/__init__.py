"""Taking a model, a report or a run's settings out of a session."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.export.exporting import Exported, export_session
    from textclf.export.formats import FORMATS, format_of

__all__ = ["FORMATS", "Exported", "export_session", "format_of"]
__getattr__ = lazy_exports(
    __name__,
    {"Exported": "exporting", "export_session": "exporting", "FORMATS": "formats", "format_of": "formats"},
)
