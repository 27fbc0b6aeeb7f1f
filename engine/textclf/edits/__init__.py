"""Changes to labels, kept in a file of their own and laid over the data each time that it is read."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.edits.corrected import export_corrected as export_corrected
    from textclf.edits.editor import Editor as Editor
    from textclf.edits.finding import with_edits as with_edits

__getattr__ = lazy_exports(__name__)
