"""Results by cell, kept as JSON Lines as they come. A later line for a cell replaces an earlier one."""

import json
from dataclasses import asdict

from everything.cells import Cell


class Results(dict):
    def __init__(self, file):
        self._file = file
        for line in file.read_text().splitlines() if file.exists() else ():
            result = json.loads(line)
            self[Cell(**result.pop("cell"))] = result

    def add(self, cell, result):
        self[cell] = result
        with self._file.open("a") as lines:
            print(json.dumps({"cell": asdict(cell)} | result), file=lines)

    def done(self, cell):
        result = self.get(cell)
        return result if result and result["state"] == "done" else None

    def smaller(self, cell):
        """The same cell at the next smaller size that has a result."""
        alike = (each for each in self if each.rows < cell.rows and each.but(rows=cell.rows) == cell)
        return max(alike, key=lambda each: each.rows, default=None)
