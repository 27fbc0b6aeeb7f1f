"""What an audit thinks of each row's label."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from textclf.data.arrays import Indices

Singles = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Likeliest:
    """The few likeliest classes of each row, likeliest first. A class of -1 is none."""

    labels: tuple[str, ...]
    classes: NDArray[np.int32]
    values: Singles

    def top(self, row: int, most: int = 5) -> list[tuple[str, float]]:
        pairs = zip(self.classes[row, :most].tolist(), self.values[row, :most].tolist(), strict=True)
        return [(self.labels[index], value) for index, value in pairs if index >= 0]


@dataclass(frozen=True, eq=False)
class LabelReport:
    probabilities: Likeliest  # From models that saw neither the row, its copies, its group nor a test label.
    scores: Singles  # For every row, the estimated chance that its label is wrong; 0 where it was not judged.
    suspects: Indices  # Most suspect first. Only about `likely_wrong` of them are wrong.
    likely_wrong: int
    uncertain: Indices  # Unlabelled rows, least certain first.
    suggestions: NDArray[np.int32] | NDArray[np.bool_]  # In the shape of the data's targets.
    notices: tuple[str, ...] = ()

    def top(self, row: int, most: int = 5) -> list[tuple[str, float]]:
        """The likeliest labels and their probabilities. Empty where nothing could be learned."""
        return self.probabilities.top(row, most)

    def suggested(self, row: int) -> str | list[str] | None:
        """What to give the row: for a suspect, never what it has. None where nothing could be learned."""
        labels = self.probabilities.labels
        if self.probabilities.classes[row, 0] < 0:
            return None
        if self.suggestions.ndim == 2:
            return [labels[index] for index in np.flatnonzero(self.suggestions[row])]
        return labels[int(self.suggestions[row])]
