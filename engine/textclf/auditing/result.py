"""What `audit` reports, as typed records."""

from pydantic import Field

from textclf.analysis.scores import Record
from textclf.data.source import Task


class FoundRow(Record):
    row: int  # Among the data rows of its file, from 1.
    file: str | None
    split: str
    text: str
    given: str | list[str] | None


class LabelIssue(FoundRow):
    suggested: str | list[str]
    score: float  # The estimated chance that the given label is wrong.


class Copies(Record):
    similarity: float
    rows: list[FoundRow]


class AuditResult(Record):
    name: str
    task: Task | None
    rows: int
    judged: int
    reviewed: int
    suspects: int
    likely_wrong: int
    label_issues: list[LabelIssue] = Field(repr=False)
    conflicts: list[Copies] = Field(repr=False)
    overlaps: list[Copies] = Field(repr=False)
    duplicates: list[Copies] = Field(repr=False)
    near_duplicates: list[Copies] = Field(repr=False)
    notices: list[str]
