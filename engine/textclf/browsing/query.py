"""Which rows to show, and in what order."""

from dataclasses import dataclass
from typing import Literal

SortKey = Literal["row", "split", "label", "length", "text"]


@dataclass(frozen=True)
class Query:
    search: str = ""
    regex: bool = False
    match_case: bool = False
    label: str | None = None
    split: str | None = None  # train, validation, test or unlabelled.
    duplicates: bool = False  # Only texts that occur more than once, with the copies side by side.
    sort: SortKey = "row"
    descending: bool = False

    @property
    def narrows(self) -> bool:
        return bool(self.search or self.label is not None or self.split or self.duplicates)
