"""A cell with the files that it works on."""

import json
import os
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from everything.cells import ENCODERS, Cell
from measuring import ENCODER, Failed

NEAREST = 5


def require(condition, what):
    if not condition:
        raise Failed(f"It did not {what}")


@dataclass(frozen=True)
class Job:
    cell: Cell
    scratch: Path  # Keeps data and sessions between runs.
    folder: Path  # Is empty at the cell's start, and gone at its end.

    def but(self, **fields):
        return Job(self.cell.but(**fields), self.scratch, self.folder)

    @property
    def data(self):
        return self.scratch / "data" / f"{self.cell.length}-{self.cell.rows}.csv"

    @cached_property
    def facts(self):
        return json.loads(self.data.with_suffix(".json").read_text())

    @property
    def session(self):
        return self.scratch / "sessions" / f"{self.cell.model}-{self.data.stem}"

    @property
    def baseline(self):
        """What each model is compared with: one pass of ngram."""
        return self.but(model="baseline").session

    @property
    def store(self):
        return self.folder / "sessions"

    @property
    def settings(self):
        if self.cell.model == "baseline":
            return {"model": "ngram", "epochs": 1}
        encoder = {"encoder": ENCODER} if self.cell.model in ENCODERS else {}
        return {"model": self.cell.model, "device": "cpu"} | self.cell.settings | encoder

    @property
    def format(self):
        return self.cell.feature.partition("-")[2] or "bundle"

    @property
    def exports(self):
        return self.folder / "exports"

    def list_in_store(self, session, name=None):
        shutil.copytree(session, self.store / (name or session.name), copy_function=os.link)

    def require_export(self):
        require(
            any(file.is_file() and file.stat().st_size for file in self.exports.rglob("*")), "write a file"
        )
