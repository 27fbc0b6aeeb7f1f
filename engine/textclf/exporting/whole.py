"""One way in for every format."""

import os
from collections.abc import Callable
from pkgutil import resolve_name

from textclf.analysis.scores import Record
from textclf.cancelling import Cancelled
from textclf.exporting.destination import Destination
from textclf.exporting.formats import FORMATS, choose_format
from textclf.exporting.job import Check, Job
from textclf.sessions.session import Session


class Exported(Record):
    session: str
    format: str
    output: str
    bytes: int
    check: Check | None  # For the formats that hold a model.
    notices: list[str]

    def __fspath__(self) -> str:
        return self.output


def export_session(
    session: Session,
    format: str | None = None,
    output: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
    progress: Callable[[str], object] = lambda phase: None,
    cancelled: Cancelled = None,
) -> Exported:
    """Write the session in a format, which the output's ending can stand for.

    The output is by default in the current folder, and named after the session. `force` replaces a file or an
    earlier export. `progress` is told each phase, in words.
    """
    name = choose_format(format, output, session.manifest.settings["model"])
    destination = Destination(session, name, output, force)
    with destination.staged() as path:
        job = Job(session, path, progress, cancelled)
        resolve_name(FORMATS[name].writer)(job)
        job.checkpoint()
    written = (destination.path, *destination.path.rglob("*"))
    return Exported(
        session=str(session.path),
        format=name,
        output=str(destination.path),
        bytes=sum(file.stat().st_size for file in written if file.is_file()),
        check=job.check,
        notices=job.notices,
    )
