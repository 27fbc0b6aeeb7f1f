"""What one export carries from step to step."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from textclf.analysis.scores import Record
from textclf.cancelling import Cancelled, stop_if
from textclf.errors import TextclfError
from textclf.processes import start_python
from textclf.sessions.session import Session

_POLL_SECONDS = 0.1


class ExportError(TextclfError):
    """An export cannot be made, or cannot be put where it was asked for."""


class Check(Record):
    """How an exported model's answers compared with the session's."""

    saved_rows: int
    awkward_texts: int
    largest_difference: float  # Between two probabilities.


@dataclass
class Job:
    session: Session
    path: Path  # The file or folder to write. It is moved to the output once it is whole.
    progress: Callable[[str], object]
    cancelled: Cancelled
    notices: list[str] = field(default_factory=list)
    check: Check | None = None

    def begin(self, phase: str) -> None:
        self.checkpoint()
        self.progress(phase)

    def checkpoint(self) -> None:
        stop_if(self.cancelled)

    @contextmanager
    def child(self, title: str, module: str, *arguments: Path, **options: Any) -> Iterator[None]:
        """Run a module beside the block, and then wait for it. If it fails, `title` heads its last words."""
        with TemporaryFile() as log:
            process = start_python(module, list(map(str, arguments)), stderr=log, **options)
            try:
                yield
                while not _has_ended(process):
                    self.checkpoint()
            finally:
                process.kill()
                process.wait()
            if process.returncode:
                log.seek(0)
                lines = log.read().decode(errors="replace").strip().splitlines()
                cause = lines[-1][:300] if lines else f"its process ended with status {process.returncode}"
                raise ExportError(title, cause, "Nothing was written. The bundle format takes any model.")


def _has_ended(process: "subprocess.Popen[bytes]") -> bool:
    try:
        process.wait(_POLL_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return True
