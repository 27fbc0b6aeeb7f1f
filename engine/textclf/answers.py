"""A batch of answers as arrays, which become objects, JSON or columns only when asked."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from textclf.analysis.problem import ABSTAINS, Floats, Problem, Targets
from textclf.data.arrays import Mask, strings, to_arrow

NOTHING_KNOWN = "The model knows no word of this text, so its answer is a guess."
LABEL_SEPARATOR = "|"


@dataclass(frozen=True)
class Answers:
    problem: Problem
    probabilities: Floats
    chosen: Targets
    understood: Mask
    notice: str | None = None  # A warning that holds for every text.

    def __repr__(self) -> str:
        return f"<Answers for {len(self.chosen):,} texts: labels, confidences, probabilities>"

    @property
    def labels(self) -> list[Any]:
        """Each text's label, or list of labels. None where the model abstains."""
        return self.problem.names(self.chosen)

    @property
    def confidences(self) -> Floats:
        """The label's probability, or the highest if it abstains. Multi-label: the least sure yes or no."""
        if self.chosen.ndim == 1:
            given = self.probabilities[np.arange(len(self.chosen)), self.chosen]
            abstained = self.chosen == ABSTAINS
            given[abstained] = self.probabilities[abstained].max(axis=1)
            return given
        least: Floats = np.where(self.chosen, self.probabilities, 1 - self.probabilities).min(axis=1)
        return least

    def records(self) -> Iterator[dict[str, Any]]:
        """The fields of a Prediction, for each text."""
        columns = (
            self.labels,
            self.confidences.tolist(),
            self.probabilities.tolist(),
            self.understood.tolist(),
        )
        warnings = self._warnings()
        for label, confidence, row, understood in zip(*columns, strict=True):
            probabilities = dict(zip(self.problem.labels, row, strict=True))
            record = {"label": label, "confidence": confidence, "probabilities": probabilities}
            yield record | {"warning": warnings[understood]} if warnings[understood] else record

    def beside(self, table: pa.Table) -> pa.Table:
        """The input's columns and then ours. Where it has one of our names already, ours get a number."""
        if self.chosen.ndim == 1:
            choices = pa.concat_arrays([strings(self.problem.labels), pa.nulls(1, pa.large_string())])
            labels = choices.take(to_arrow(self.chosen % len(choices)))
        else:
            labels = strings(list(map(LABEL_SEPARATOR.join, self.labels)))
        by_label = zip(self.problem.labels, self.probabilities.T, strict=True)
        columns = {
            "prediction": labels,
            "confidence": to_arrow(self.confidences),
            **{f"p_{label}": to_arrow(column) for label, column in by_label},
            "warning": strings(self._warnings()).take(to_arrow(self.understood.astype(np.int8))),
        }
        taken, suffix, number = set(table.column_names), "", 1
        while any(name + suffix in taken for name in columns):
            number += 1
            suffix = f"_{number}"
        names = [*table.column_names, *(name + suffix for name in columns)]
        return pa.table([*table.columns, *columns.values()], names=names)

    def _warnings(self) -> list[str]:
        """For a text that was not understood, and for one that was."""
        return [f"{NOTHING_KNOWN} {self.notice or ''}".strip(), self.notice or ""]
