"""The edits file: JSON Lines that are only ever added to. It names rows by hash, and holds no texts."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, StringConstraints, TypeAdapter, ValidationError

from textclf.analysis.scores import Record
from textclf.errors import DataError
from textclf.phrases import places
from textclf.sessions.events import Timed
from textclf.sessions.store import EDITS_SUFFIX

Hash = Annotated[str, StringConstraints(pattern="^[0-9a-f]{16}$")]  # JSON's numbers cannot hold 64 bits.
Name = Annotated[str, StringConstraints(min_length=1)]


class Subject(Record):
    """Data that was edited, described well enough to know a later export of it."""

    kind: Literal["data"] = "data"
    name: str
    files: tuple[str, ...]
    fingerprint: str
    label_columns: tuple[str, ...]
    multilabel: bool
    sample: dict[Hash, list[str] | None]  # The texts with the lowest hashes, and their labels.


class _Edit(Timed):
    id: str = Field(default_factory=lambda: token_hex(4))


class Label(_Edit):
    """Gives these labels to every copy of some texts; with multi-label data, also adds or removes them."""

    kind: Literal["label"] = "label"
    texts: list[Hash]
    labels: list[Name]
    how: Literal["set", "add", "remove"] = "set"


class Drop(_Edit):
    kind: Literal["drop"] = "drop"
    texts: list[Hash]
    keep_one: bool = False  # A held-out copy if there is one, so that overlap leaves the training rows.


class Create(_Edit):
    kind: Literal["create"] = "create"
    name: Name


class Rename(_Edit):
    """A merge, where a class has the new name already."""

    kind: Literal["rename"] = "rename"
    old: Name
    new: Name


class Undo(Timed):
    kind: Literal["undo"] = "undo"
    edit: str


Edit = Label | Drop | Create | Rename
_LINE: TypeAdapter[Subject | Edit | Undo] = TypeAdapter(
    Annotated[Subject | Edit | Undo, Field(discriminator="kind")]
)


@dataclass(frozen=True)
class EditLog:
    subjects: list[Subject]
    edits: list[Edit]  # Without those that were undone.
    notices: tuple[str, ...] = ()

    @staticmethod
    def read(path: Path) -> "EditLog":
        try:
            return EditLog.parse(path.read_text("utf-8-sig"), path.name)
        except (OSError, UnicodeDecodeError) as error:
            cause = f"{path}: {getattr(error, 'strerror', 'it is not UTF-8')}"
            raise DataError("Cannot read the edits", cause) from None

    @staticmethod
    def parse(text: str, name: str) -> "EditLog":
        records, damaged = [], []
        for number, line in enumerate(text.split("\n"), 1):
            try:
                records += [_LINE.validate_json(line)] if line.strip() else []
            except ValidationError:
                damaged.append(number)
        if damaged and not records:
            raise DataError("Not an edits file", name, f"Give a file that Audit saved, *{EDITS_SUFFIX}.")
        undone = {record.edit for record in records if isinstance(record, Undo)}
        return EditLog(
            [record for record in records if isinstance(record, Subject)],
            [record for record in records if isinstance(record, _Edit) and record.id not in undone],
            (f"Passed over damaged {places('line', damaged)} of {name}.",) if damaged else (),
        )

    def text(self) -> str:
        return "".join(record.model_dump_json() + "\n" for record in (*self.subjects, *self.edits))


def as_names(hashes: NDArray[np.uint64]) -> list[str]:
    return [f"{value:016x}" for value in hashes.tolist()]


def as_hashes(names: Iterable[str]) -> NDArray[np.uint64]:
    return np.frombuffer(bytes.fromhex("".join(names)), ">u8").astype(np.uint64)
