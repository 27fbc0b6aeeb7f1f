"""One table of a data set, found but not yet read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from textclf.data.dataset import Split
from textclf.data.files import File
from textclf.data.formats import open_table
from textclf.data.formats.documents import Document, read_documents
from textclf.data.formats.table import Table
from textclf.data.job import Job


@dataclass(frozen=True)
class Input:
    name: str
    content: File | tuple[Document, ...]
    split: Split | None = None  # None where nothing names one.
    split_name: str = ""
    label: str | None = None  # The class of all its rows, in a set with a file a class.
    defaults: Mapping[str, Any] = field(default_factory=dict)  # For options that the user left unset.

    def open(self, job: Job) -> Table:
        unset = {name: value for name, value in self.defaults.items() if not getattr(job.options, name)}
        job = replace(job, options=job.options.model_copy(update=unset))
        if isinstance(self.content, File):
            return open_table(self.content, job)
        return read_documents(self.name, self.content, job)
