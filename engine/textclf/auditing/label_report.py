"""What an audit thinks of each row's label."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from textclf.data import Dataset
from textclf.data.arrays import Indices

Singles = NDArray[np.float32]
Label = str | list[str]


@dataclass(frozen=True, eq=False)
class Likeliest:
    """The few likeliest classes of each row, likeliest first. A class of -1 is none."""

    labels: tuple[str, ...]
    classes: NDArray[np.int32]
    values: Singles

    def top(self, row: int, most: int | None = 5) -> list[tuple[str, float]]:
        pairs = zip(self.classes[row, :most].tolist(), self.values[row, :most].tolist(), strict=True)
        return [(self.labels[index], value) for index, value in pairs if index >= 0]


@dataclass(frozen=True, eq=False)
class LabelReport:
    dataset: Dataset
    probabilities: Likeliest  # From models that saw neither the row, its copies, its group nor a test label.
    scores: Singles  # For every row, the estimated chance that its label is wrong; 0 where it was not judged.
    ranked: Indices  # Every row that was judged, most suspect first.
    suspects: Indices  # Those of them that the model would label otherwise, and doubts at all.
    likely_wrong: int  # About how many of the suspects are wrong.
    uncertain: Indices  # Unlabelled rows, least certain first.
    notices: tuple[str, ...] = ()
    # For multi-label data: the chance that a row is wrong to have, or to lack, each of its likeliest labels.
    doubts: Singles | None = None
    needs_a_label: bool = True

    def top(self, row: int, most: int = 5) -> list[tuple[str, float]]:
        """The likeliest labels and their probabilities. Empty where nothing could be learned."""
        return self.probabilities.top(row, most)

    def suggested(self, row: int) -> Label | None:
        """What to give the row: for a suspect, never what it has. None where nothing could be learned."""
        if not (likeliest := self.probabilities.top(row, None)):
            return None
        if self.doubts is None:
            return likeliest[0][0]
        if not self.dataset.labelled[row]:
            return self._as_label({name for name, chance in likeliest if chance >= 0.5}, row)
        return self.alternative(row) if row in self.suspects else self.dataset.label_of(row)

    def alternative(self, row: int) -> Label:
        """For a ranked row, what it most likely should have if its label is wrong."""
        names, given = [name for name, _ in self.probabilities.top(row, None)], self.dataset.label_of(row)
        if self.doubts is None:
            return names[names[0] == given]
        wrong = self.doubts[row] >= 0.5
        wrong[self.doubts[row].argmax()] = True
        return self._as_label({*(given or ())} ^ {*compress(names, wrong)}, row)

    def _as_label(self, names: set[str], row: int) -> list[str]:
        if self.needs_a_label and not names:
            given = self.dataset.label_of(row) or ()
            return [name for name, _ in self.probabilities.top(row, None) if name not in given][:1]
        return [name for name in self.probabilities.labels if name in names]
