"""What the reader decided about a data set, and how it says that it could not decide."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict

from textclf.data.source import Task
from textclf.errors import DataError
from textclf.phrases import clip, listing

_DELIMITER_NAMES = {",": "comma", "\t": "tab", ";": "semicolon", "|": "pipe", " ": "space"}


class Reading(BaseModel):
    """Every guess and override, as applied to the first training file. None where it does not apply."""

    model_config = ConfigDict(frozen=True)

    format: str
    encoding: str | None = None
    delimiter: str | None = None
    quoting: str | None = None
    header: bool | None = None
    skip_rows: int = 0
    sheet: str | None = None
    columns: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    label: tuple[str, ...] = ()
    task: Task | None = None
    label_separator: str | None = None
    split_column: str | None = None
    group_column: str | None = None
    time_column: str | None = None

    def describe(self) -> list[tuple[str, str]]:
        """Captions and values for display."""
        facts = [
            ("Format", self.format),
            ("Sheet", self.sheet),
            ("Encoding", self.encoding),
            ("Delimiter", self.delimiter and _DELIMITER_NAMES.get(self.delimiter, self.delimiter)),
            ("Quoting", self.quoting),
            ("Header", None if self.header is None else "yes" if self.header else "no"),
            ("Lines skipped", str(self.skip_rows or "")),
            ("Columns", ", ".join(self.columns)),
            ("Text", " + ".join(self.text)),
            ("Label", ", ".join(self.label) or "none"),
            ("Label separator", self.label_separator and repr(self.label_separator)),
            ("Task", self.task if self.label else None),
            ("Split column", self.split_column),
            ("Group column", self.group_column),
            ("Time column", self.time_column),
        ]
        return [(caption, value) for caption, value in facts if value]


class AmbiguousError(DataError):
    """Several readings fit. Setting the `ReadOptions` field `option` to one of `candidates` settles it."""

    def __init__(
        self, title: str, option: str, candidates: Sequence[str], columns: Sequence[str] = ()
    ) -> None:
        flag = "--" + option.replace("_", "-")
        super().__init__(title, f"it could be {listing(candidates, 'or')}", f"Choose with {flag}.")
        self.option = option
        self.candidates = tuple(candidates)
        self.columns = tuple(columns)
        self.args = (title, option, self.candidates, self.columns)  # What copying and pickling pass back.


def find_name(given: str, known: Sequence[str], what: str, where: str) -> str:
    """The column or sheet that the user means, by its name in any case or by its position from 1."""
    for matches in ([name for name in known if name == given], [n for n in known if _same(n, given)]):
        if matches:
            return matches[0]
    if given.isdecimal() and 1 <= int(given) <= len(known):
        return known[int(given) - 1]
    cause = f"{where} has no {what} {clip(given)!r}"
    raise DataError(f"No such {what}", cause, f"Choose from {listing(known, 'or', 40)}.")


def _same(name: str, other: str) -> bool:
    return name.casefold().split() == other.casefold().split()
