"""Where an export goes: what it may replace, who may read it, and its arriving whole or not at all."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from textclf.errors import OutputExistsError
from textclf.exporting.formats import FORMATS
from textclf.exporting.job import ExportError
from textclf.sessions.files import naming
from textclf.sessions.session import RECEIPT, Session
from textclf.sessions.store import why_not_an_output

_ELSEWHERE = "Choose another output."


class Destination:
    def __init__(
        self, session: Session, name: str, output: str | os.PathLike[str] | None, force: bool
    ) -> None:
        self._session, self._name, self._format, self._force = session, name, FORMATS[name], force
        usual = session.name + self._format.suffix
        path = Path(os.path.expanduser(output or usual))  # noqa: PTH111 (pathlib's raises for an unknown user)
        if output and not self._format.folder and (path.is_dir() or os.fspath(output).endswith(os.sep)):
            path /= usual
        self.path = Path(os.path.realpath(path))
        self._require_free()

    @contextmanager
    def staged(self) -> Iterator[Path]:
        """Yield a path, hidden from other users, that is moved to the output if the block ends well."""
        nearest = next(folder for folder in self.path.parents if folder.exists())
        with naming(self.path):
            scratch = TemporaryDirectory(prefix=".textclf-export-", dir=nearest)
        with scratch:
            new, old = Path(scratch.name, "new"), Path(scratch.name, "old")
            if self._format.folder:
                new.mkdir()
            yield new
            with naming(self.path):
                self._finish(new)
                self._require_free()  # Time has passed.
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._swap(new, old)

    def _finish(self, new: Path) -> None:
        if self._format.folder:
            receipt = {"format": self._name, "files": sorted(_files(new))}
            (new / RECEIPT).write_text(json.dumps(receipt, indent=1) + "\n", "utf-8")
        session, made = self._session.path.stat(), new.stat()
        allowed = session.st_mode | 0o700 if self._format.private else 0o777
        if self._format.private and session.st_gid != made.st_gid:
            allowed &= 0o707 | (allowed & 0o7) << 3  # This group was a stranger to the session.
        for path in (new, *new.rglob("*")):
            with suppress(PermissionError):  # Some file systems have no modes.
                path.chmod(path.stat().st_mode & allowed & 0o777)
            if path.is_file():
                with path.open("rb") as written:
                    os.fsync(written.fileno())

    def _swap(self, new: Path, old: Path) -> None:
        try:
            if self.path.is_dir():
                self.path.rename(old)
            new.replace(self.path)
        except BaseException:
            if old.exists() and new.exists():
                old.rename(self.path)
            raise

    def _require_free(self) -> None:
        path = self.path
        if reason := why_not_an_output(path):
            raise ExportError(*reason, _ELSEWHERE)
        if not path.exists():
            return
        if any(_is_within(path, used) or _is_within(used, path) for used in _inputs(self._session)):
            raise ExportError("The output would replace what the run was trained from", str(path), _ELSEWHERE)
        if self._format.folder and path.is_dir():
            if _is_within(Path.cwd(), path):
                advice = f"Name a new one, such as {self._session.name}{self._format.suffix}."
                raise ExportError("The output would replace the current folder", str(path), advice)
            if not any(path.iterdir()):
                return
            if strangers := _files(path) - _exported_files(path):
                cause = f"{path} holds {min(strangers)}, which no export wrote"
                raise ExportError("The output folder is in use", cause, "Name a new folder.")
        elif self._format.folder or not path.is_file():
            cause = f"{path} is there and is not a {'folder' if self._format.folder else 'regular file'}"
            raise ExportError("Cannot write the output", cause, _ELSEWHERE)
        if not self._force:
            raise OutputExistsError.at(path)


def _inputs(session: Session) -> list[Path]:
    manifest = session.manifest
    names = [
        *(manifest.source.names if manifest.source else ()),
        *map(manifest.settings.get, ("vectors", "encoder")),
    ]
    return [Path(name).resolve() for name in names if name and os.path.exists(name)]  # noqa: PTH110


def _is_within(path: Path, other: Path) -> bool:
    return any(each.samefile(other) for each in (path, *path.parents))


def _files(folder: Path) -> set[str]:
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {path.as_posix() for path in found if path.parent.name != "__pycache__" or path.suffix != ".pyc"}


def _exported_files(folder: Path) -> set[str]:
    try:
        return {RECEIPT, *json.loads((folder / RECEIPT).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        return set()
