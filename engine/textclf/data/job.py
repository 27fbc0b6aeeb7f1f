"""What one act of reading carries from step to step."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from textclf.cancelling import Cancelled, stop_if
from textclf.data.reading import Reading
from textclf.data.source import ReadOptions
from textclf.errors import DataError, TextclfError
from textclf.phrases import clip


@dataclass(frozen=True)
class Job:
    options: ReadOptions
    cleanup: ExitStack  # Closes files and removes temporary folders when the reading ends.
    like: Reading | None = None
    cancelled: Cancelled = None
    preview_rows: int | None = None
    for_prediction: bool = False  # Rows are not split, and keep their own types to be written out again.
    notices: list[str] = field(default_factory=list)

    def note(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)

    def checkpoint(self) -> None:
        stop_if(self.cancelled)

    def scratch_folder(self) -> Path:
        return Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="textclf-")))


@contextmanager
def explained(title: str, advice: str = "Check that it is whole and readable.") -> Iterator[None]:
    """Give whatever a parser, a decompressor or the system raises a title and advice."""
    try:
        yield
    except (TextclfError, MemoryError):
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
        raise DataError(title, clip(cause.splitlines()[0], 300), advice) from error
