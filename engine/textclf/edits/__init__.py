"""Changes to labels, kept in a file of their own and laid over the data each time that it is read."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.edits.corrected import export_corrected
    from textclf.edits.editor import Editor
    from textclf.edits.finding import with_edits

__all__ = ["Editor", "export_corrected", "with_edits"]
__getattr__ = lazy_exports(
    __name__, {"Editor": "editor", "export_corrected": "corrected", "with_edits": "finding"}
)
