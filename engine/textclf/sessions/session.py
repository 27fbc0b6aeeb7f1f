"""One run's folder: its files, its state, and the requests that steer it."""

import errno
import os
import shutil
import time
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from textclf.analysis.scores import Record
from textclf.data.source import Source
from textclf.errors import SessionError
from textclf.sessions.events import ACTIVE_STATES, Prediction, Prompt, SplitName, State
from textclf.sessions.files import append_record, write_record
from textclf.sessions.liveness import is_held

FORMAT_VERSION = 1
MANIFEST = "session.json"
SEARCH_LOG, SEARCH_LOCK = "search.jsonl", "search.lock"
RECEIPT = "textclf-export.json"  # Lists an export's files, which are all that a later one may delete.
MAX_NAME_BYTES = 120
RecordT = TypeVar("RecordT", bound=Record)
ResultT = TypeVar("ResultT")


class Versioned(Record):
    format: int = FORMAT_VERSION


class Manifest(Versioned):
    """What was asked for. With the data, it is all that a runner needs."""

    created: float
    data_name: str
    fingerprint: str  # Of the data's texts, labels and given splits.
    read_seconds: float  # Spent on the data before the session was made.
    source: Source | None  # None for data given in memory.
    settings: dict[str, Any]  # Only those that the user or a recipe chose, and always the model.
    schedule_start: int = 0  # The step at which the run was last extended.
    edits: str = ""  # What its label edits changed, in words. The edits themselves are in the session too.
    trial: int = 0  # Its number, from 1, if a search made it.

    @property
    def model(self) -> str:
        """The recipe's name where there is one."""
        return str(self.settings.get("recipe") or self.settings.get("model"))


class Status(Record):
    """A digest of the log, so that listing sessions does not read their logs."""

    state: State = "queued"
    epoch: int = 0
    epochs: int = 0
    best_epoch: int | None = None
    split: SplitName | None = None  # Where the two scores come from.
    accuracy: float | None = None
    macro_f1: float | None = None
    seconds: float = 0


def _inside(name: str) -> cached_property[Path]:
    """Made when it is first wanted: a listing uses few of them, for many sessions."""
    return cached_property(lambda session: session.path / name)


class Session:
    manifest_file = _inside(MANIFEST)
    status_file = _inside("status.json")
    events_file = _inside("events.jsonl")
    prompts_file = _inside("prompts.jsonl")
    splits_file = _inside("splits.parquet")
    edits_file = _inside("edits.jsonl")
    thresholds_file = _inside("thresholds.json")
    lock_file = _inside("run.lock")
    stop_file = _inside("stop")
    pause_file = _inside("pause")
    hand_over_file = _inside("hand-over")
    last_state_file = _inside("last.safetensors")
    model_folder = _inside("model")
    checkpoint_file = _inside("model/best.safetensors")

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.trials_folder = self.path.parent / f"{self.name}.trials"
        self._search_log = self.trials_folder / SEARCH_LOG

    def __repr__(self) -> str:
        return f"Session({str(self.path)!r})"

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def lead_change_file(self) -> Path:
        return self.trials_folder / "changing-lead"

    @cached_property
    def manifest(self) -> Manifest:
        version = self._read(self.manifest_file, Versioned).format
        if version > FORMAT_VERSION:
            cause = f"{self.name} has format {version}, and this release reads up to {FORMAT_VERSION}"
            raise SessionError("Session from a newer release", cause, "Upgrade textclf-tui.")
        return self._read(self.manifest_file, Manifest)

    def status(self) -> Status:
        status = self._read(self.status_file, Status)
        if status.state in ACTIVE_STATES and self.is_abandoned():
            status = self._read(self.status_file, Status)  # It may have ended between the two looks.
            if status.state in ACTIVE_STATES:
                return status.model_copy(update={"state": "interrupted"})
        return status

    def is_running(self) -> bool:
        return self.steadily(partial(is_held, self.lock_file))

    def wait(self, seconds: float) -> bool:
        """Wait that long if it is running, and say whether it has ended."""
        if self.is_running():
            time.sleep(seconds)
        return not self.is_running()

    def is_abandoned(self) -> bool:
        """Whether no process holds it, but for the instant between its making and its first lock."""
        return not self.is_running() and (self.lock_file.exists() or self.events_file.exists())

    def replace_manifest(self, manifest: Manifest) -> None:
        write_record(self.manifest_file, manifest)
        self.manifest = manifest

    def saved_edits(self) -> str:
        """The label edits that it was trained with, as their file holds them."""
        return self.edits_file.read_text("utf-8") if self.manifest.edits else ""

    def exists(self) -> bool:
        # os.path says False where pathlib would raise: a colleague's sessions are not ours to look into.
        return self.steadily(partial(os.path.exists, self.manifest_file))

    def has_model(self) -> bool:
        return self.steadily(self.checkpoint_file.exists)

    def is_bundle(self) -> bool:
        """An export that holds a session's model and nothing else."""
        return os.path.exists(self.path / RECEIPT)  # noqa: PTH110 - False for a colleague's.

    def has_trials(self) -> bool:
        """Whether it is the winner, or the best so far, of a search whose other trials lie beside it."""
        return os.path.exists(self._search_log)  # noqa: PTH110 - False for a colleague's.

    def is_searching(self) -> bool:
        return self.has_trials() and is_held(self.trials_folder / SEARCH_LOCK)

    def occupant(self) -> int | None:
        """Changes when a search gives this folder to a new leader. Waits out the instant that it is away."""
        while self.has_trials():
            if (inode := _inode(self.path)) is not None:
                return inode
            if not (self.lead_change_file.exists() and self.is_searching()):
                return _inode(self.path)  # It may have come back between the two looks.
            time.sleep(0.005)
        return None

    def steadily(self, action: Callable[[], ResultT], *, once: bool = False) -> ResultT:
        """Do it again if the lead changed meanwhile; with `once`, only if that made it fail."""
        while True:
            occupant = self.occupant()
            try:
                result = action()
            except Exception:
                if occupant is None or occupant == self.occupant():
                    raise
            else:
                if once or occupant is None or occupant == self.occupant():
                    return result

    def winner(self) -> "Session | None":
        """For a trial that has not won, the session that has."""
        return Session(self.path.parent.with_suffix("")) if holds_trials(self.path.parent) else None

    def refuse_lost_trial(self) -> None:
        if (winner := self.winner()) and not self.has_model() and not self.is_running():
            cause = f"{self.name} is a trial that lost, and only its curves were kept"
            advice = f"Use the winner, {winner.name}, or train again with this trial's settings."
            raise SessionError("No model", cause, advice)

    def predictions_file(self, split: SplitName) -> Path:
        return self.path / f"{split}.parquet"

    def request_stop(self) -> None:
        self.steadily(self.stop_file.touch)

    def request_pause(self, paused: bool = True) -> None:
        if paused:
            self.pause_file.touch()
        else:
            self.pause_file.unlink(missing_ok=True)

    def is_told_to_end(self) -> bool:
        return self.stop_file.exists() or self.hand_over_file.exists()

    def withdraw_requests(self) -> None:
        for request in (self.stop_file, self.pause_file, self.hand_over_file):
            request.unlink(missing_ok=True)

    def record_prompt(self, text: str, prediction: Prediction, epoch: int) -> Prompt:
        prompt = Prompt(text=text, prediction=prediction, epoch=epoch)
        self.steadily(partial(append_record, self.prompts_file, prompt), once=True)
        return prompt

    def rename(self, name: str) -> "Session":
        self._require_idle("renamed")
        if name == self.name:
            return self
        if not self.has_trials():
            return move_folder(self.path, name)
        check_name(name)
        if (taken := Session(self.path.with_name(name)).trials_folder).exists():
            raise NameTakenError(taken)
        renamed = move_folder(self.path, name)
        self.trials_folder.rename(renamed.trials_folder)
        return renamed

    def delete(self) -> None:
        self._require_idle("deleted")
        if self.has_trials():
            shutil.rmtree(self.trials_folder)
        if self.path.is_symlink():
            self.path.unlink()
        else:
            shutil.rmtree(self.path)

    def _require_idle(self, action: str) -> None:
        if not self.exists():
            raise SessionError("No such session", str(self.path))
        if self.is_running():
            raise SessionError(
                "Session in use", f"{self.name} cannot be {action} while it runs", "Stop it first."
            )

    def _read(self, path: Path, kind: type[RecordT]) -> RecordT:
        try:
            return kind.model_validate_json(self.steadily(path.read_bytes))
        except OSError as error:
            raise SessionError("Cannot read session", f"{path}: {error.strerror}") from None
        except ValidationError as error:
            raise SessionError("Damaged session", f"{path}: {error.errors()[0]['msg']}") from None


def holds_trials(folder: Path) -> bool:
    return folder.suffix == ".trials" and (folder / SEARCH_LOG).exists()


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None


def check_name(name: str) -> None:
    if name == "latest":
        raise SessionError("Bad session name", "latest always means the newest session", "Choose another.")
    plain = name.isprintable() and "/" not in name and name == name.strip()
    if not plain or name[:1] in ("", ".", "-") or len(name.encode()) > MAX_NAME_BYTES:
        advice = f"Use up to {MAX_NAME_BYTES} printable characters, with no / and no dot or dash first."
        raise SessionError("Bad session name", repr(name), advice)


def move_folder(folder: Path, name: str) -> Session:
    """A rename fails where a folder has anything in it, so two processes cannot get one name."""
    check_name(name)
    if (moved := Session(folder.with_name(name))).has_trials():  # It would pass for their winner.
        raise NameTakenError(moved.path if moved.path.exists() else moved.trials_folder)
    try:
        return Session(folder.rename(moved.path))
    except OSError as error:
        if error.errno not in (errno.EEXIST, errno.ENOTEMPTY, errno.ENOTDIR, errno.EISDIR):
            raise
        raise NameTakenError(moved.path) from None


class NameTakenError(SessionError):
    """Another session, or some other file, has that name."""

    def __init__(self, taken: Path) -> None:
        super().__init__("Name taken", f"{taken} exists", "Choose another name.")
