"""How a model did on one split. Scores run from 0 to 1, or are None where undefined."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from textclf.analysis import intervals
from textclf.analysis.intervals import Intervals


class Record(BaseModel):
    """Something that is saved as JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        """Short enough to read in a notebook."""
        for name, value in super().__repr_args__():
            if (
                value is not None
                or name not in (fields := type(self).model_fields)
                or fields[name].is_required()
            ):
                yield name, float(f"{value:.4g}") if isinstance(value, float) and abs(value) < 1000 else value


class Counts(Record):
    precision: float | None
    recall: float | None
    support: int  # Rows that have this label.
    predicted: int  # Rows that were given it.
    correct: int  # Rows that have it and were given it.


class ClassScores(Counts):
    f1: float | None
    roc_auc: float | None
    average_precision: float | None
    threshold: float | None = None  # Multi-label only.


class Baseline(Record):
    """The score of always giving the answer that was most common in training."""

    label: str | list[str]
    accuracy: float
    macro_f1: float | None


class ConfusedPair(Record):
    true: str
    predicted: str
    rows: int
    share: float  # Of the true class's rows.


class JudgedRow(Record):
    text: str
    true: str | list[str]
    predicted: str | list[str]
    confidence: float  # In the label given. Multi-label: in the yes or no for `about`.
    about: str | None  # Multi-label only: the label that the row is listed for.


class Scores(Record):
    rows: int
    accuracy: float  # Multi-label: the share of rows with every label right.
    macro_f1: float | None
    micro_f1: float | None
    roc_auc: float | None  # Binary: of the positive class. Otherwise the mean over classes.
    average_precision: float | None
    positive: str | None
    baseline: Baseline = Field(repr=False)
    per_class: dict[str, ClassScores] = Field(repr=False)
    # (true, predicted, rows), by position in `per_class`, without the zeros. Empty for multi-label.
    confusion: list[tuple[int, int, int]] = Field(repr=False)

    def intervals(self, label: str | None = None) -> Intervals:
        """The 95% interval of each of these scores, or of one label's, by name."""
        if label is None:
            return intervals.of_split(self)
        return intervals.of_class(self.per_class[label], self.rows)

    def reported(self) -> dict[str, Any]:
        """For JSON: with the intervals, which a run's log leaves out."""
        fields = self.model_dump()
        for label, own in fields["per_class"].items():
            own["intervals"] = self.intervals(label)
        return fields | {"intervals": self.intervals()}

    def confused_pairs(self) -> list[ConfusedPair]:
        """The matrix's wrong cells, fullest first. Multi-label has none."""
        labels, classes = list(self.per_class), list(self.per_class.values())
        pairs = [
            ConfusedPair(true=labels[true], predicted=labels[given], rows=n, share=n / classes[true].support)
            for true, given, n in self.confusion
            if true != given
        ]
        return sorted(pairs, key=lambda pair: (-pair.rows, -pair.share))

    def warning(self) -> str | None:
        """Says so if the model has learned nothing useful."""
        given = [name for name, scores in self.per_class.items() if scores.predicted]
        present = sum(scores.support > 0 for scores in self.per_class.values())
        if not self.confusion:
            if not given:
                return "The model gives no label to any row."
            beaten = (self.macro_f1 or 0) > (self.baseline.macro_f1 or 0)
        elif present < 2:
            return None
        elif len(given) == 1:
            return f"The model predicts {given[0]} for every row."
        else:
            beaten = self.accuracy > max(scores.support for scores in self.per_class.values()) / self.rows
        return None if beaten else "The model does not beat always giving the most common answer."
