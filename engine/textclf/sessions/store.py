"""The folder that holds sessions: making, finding and listing them."""

import itertools
import os
import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory

from textclf.errors import SessionError, TextclfError
from textclf.sessions.files import write_record, write_text
from textclf.sessions.session import (
    MANIFEST,
    Manifest,
    NameTakenError,
    Session,
    Status,
    holds_trials,
    move_folder,
)

PathLike = str | os.PathLike[str]
EDITS_SUFFIX = ".edits.jsonl"  # Of the label edits, which lie beside the sessions.


@dataclass(frozen=True)
class Listing:
    """One line of the list of sessions. A damaged session has a `problem`, and the state failed."""

    session: Session
    status: Status
    created: float = 0
    data_name: str = ""
    model: str = ""  # The recipe, where there is one.
    problem: str | None = None


class SessionStore:
    def __init__(self, root: PathLike | None = None) -> None:
        self.root = Path(root or os.environ.get("TEXTCLF_SESSIONS") or "sessions").expanduser().absolute()

    def create(
        self, manifest: Manifest, name: str | None = None, *, shared: bool = False, edits: str = ""
    ) -> Session:
        """It is made under a hidden name, so that it appears whole or not at all."""
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".new-", dir=self.root, ignore_cleanup_errors=True) as scratch:
                staged = Session(Path(scratch))  # It will hold users' text, and only its owner can read it.
                if shared:
                    staged.path.chmod(staged.path.stat().st_mode | 0o050)
                write_record(staged.status_file, Status())
                write_record(staged.manifest_file, manifest)
                if edits:
                    write_text(staged.edits_file, edits)
                if name is None:
                    kind = "tuned" if manifest.trial else manifest.model
                    return self._move_to_numbered(staged.path, f"{manifest.data_name[:24]}-{kind}")
                return move_folder(staged.path, name)
        except OSError as error:
            advice = "Choose another folder with --sessions."
            raise SessionError("Cannot save sessions", f"{self.root}: {error.strerror}", advice) from None

    def listings(self) -> list[Listing]:
        """Every session, newest first."""
        names = {folder.name for folder in self.root.glob("[!.]*")}
        names |= {name.removesuffix(".trials") for name in names}  # A winner is away while the lead changes.
        sessions = (Session(self.root / name) for name in names)
        found = [_listing(session) for session in sessions if session.exists() and not session.is_bundle()]
        return sorted(found, key=lambda listing: (listing.created, listing.session.name), reverse=True)

    def open(self, reference: PathLike, *, finished: bool = False) -> Session:
        """Find a session by name, path or `latest`, which `finished` limits to finished runs."""
        session = self._latest(finished) if reference == "latest" else self._named(reference)
        if session.is_bundle():
            cause = f"{session.name} is a bundle, which only predicts"
            raise SessionError("Not a session", cause, "Use the session that it came from.")
        return session

    def open_model(self, reference: PathLike) -> Session:
        """Anything that can predict: a session, or an exported bundle."""
        return self._latest(finished=True) if reference == "latest" else self._named(reference)

    def _named(self, reference: PathLike) -> Session:
        for folder in (self.root / reference, Path(reference).expanduser()):
            session = Session(Path(os.path.normpath(folder.absolute())))
            if session.steadily((folder / MANIFEST).exists):
                session.manifest  # noqa: B018 - Refuses a damaged or newer session now.
                return session
        names = ["latest", *(listing.session.name for listing in self.listings())]
        close = get_close_matches(os.fspath(reference), names, n=1, cutoff=0.75)
        advice = f"Did you mean {close[0]}?" if close else "`textclf-tui sessions` lists them."
        raise SessionError("No such session", f"{os.fspath(reference)} (looked in {self.root})", advice)

    def _latest(self, finished: bool) -> Session:
        for listing in self.listings():
            if not listing.problem and (listing.status.state == "finished" or not finished):
                return listing.session
        title = "No finished session" if finished else "No session"
        raise SessionError(title, f"none in {self.root}", "Train one, or give a session's name or path.")

    def _move_to_numbered(self, folder: Path, stem: str) -> Session:
        stem = re.sub(r"[^\w.]+", "-", stem).strip(".-")
        numbered = re.compile(rf"{re.escape(stem)}-(\d+)")
        used = [int(match[1]) for path in self.root.iterdir() if (match := numbered.fullmatch(path.name))]
        numbers = itertools.count(max(used, default=0) + 1)
        while True:
            try:
                return move_folder(folder, f"{stem}-{next(numbers)}")
            except NameTakenError:
                continue


def is_session(folder: Path) -> bool:
    """Or a bundle. Other programs have a session.json too, so it takes a second sign."""
    session = Session(folder)
    found = os.path.exists  # It says False where pathlib would raise.
    return found(folder / MANIFEST) and (found(session.status_file) or found(session.checkpoint_file))


def why_not_an_output(path: Path) -> tuple[str, str] | None:
    """A title and a cause, where writing there would cost a run or label edits. `path` must be resolved."""
    for folder in path.parents:
        if is_session(folder) or holds_trials(folder):
            return "The output is in a session", str(folder)
    if is_session(path) and not Session(path).is_bundle():
        return "The output is in a session", str(path)
    if path.name.lower().endswith(EDITS_SUFFIX):
        return "That name is for label edits", path.name
    return None


def _listing(session: Session) -> Listing:
    try:
        manifest = session.manifest
        return Listing(session, session.status(), manifest.created, manifest.data_name, manifest.model)
    except (SessionError, OSError) as error:
        return Listing(session, Status(state="failed"), problem=str(TextclfError.wrap(error)))
