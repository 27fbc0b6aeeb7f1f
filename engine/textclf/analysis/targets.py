"""What thresholds are chosen for, and what they do to a split."""

from typing import Literal, Self, get_args

from pydantic import Field, computed_field

from textclf.analysis.intervals import Intervals, of_counts, wilson
from textclf.analysis.scores import Counts, Record
from textclf.errors import SettingsError

Aim = Literal["precision", "recall", "coverage", "threshold"]
NEVER = 2.0  # A threshold that no probability reaches.
MOST_DOUBT = 0.1  # A target rests on too few rows if its interval reaches further below it than this.


class Target(Record):
    """Such as a precision of 0.95. The aim `threshold` gives the value itself."""

    aim: Aim
    value: float = Field(ge=0, le=1)

    @classmethod
    def of(cls, aim: Aim, value: float | str) -> Self:
        """From a share, which as text may be a percentage."""
        text = str(value).strip()
        try:
            return cls(aim=aim, value=round(float(text[:-1]) / 100, 12) if text[-1:] == "%" else float(text))
        except ValueError:
            advice = "Give a share from 0 to 1, such as 0.95 or 95%."
            raise SettingsError(f"Bad {aim}", f"{text!r:.40}", advice) from None

    @classmethod
    def one_of(cls, *values: float | str | None, clear: bool = False) -> Self | None:
        """From a threshold, a precision, a recall and a coverage, of which at most one is given."""
        aims: tuple[Aim, ...] = ("threshold", "precision", "recall", "coverage")
        given = [cls.of(aim, value) for aim, value in zip(aims, values, strict=True) if value is not None]
        if len(given) + clear > 1:
            raise SettingsError("Too much asked", advice="Give only one of a value, a target and clear.")
        return given[0] if given else None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Such as "precision 95%", "0.9 recall" or just a threshold. The start of an aim's name is enough."""
        words = text.casefold().replace(" %", "%").split()
        for word in words:
            for aim in get_args(Aim):
                if aim.startswith(word):
                    return cls.of(aim, " ".join(other for other in words if other != word))
        return cls.of("threshold", text)

    def __str__(self) -> str:
        if self.aim == "threshold":
            return f"threshold {self.value:g}"
        return f"{self.value * 100:g}% {self.aim}"


class LabelOutcome(Counts):
    threshold: float | None

    @computed_field(repr=False)  # type: ignore[prop-decorator]
    @property
    def intervals(self) -> Intervals:
        return of_counts(self)


class Outcome(Counts):
    """The counts are of all labels together, so with one label a row `precision` is of the rows answered."""

    rows: int
    coverage: float  # The share of rows that were given a label.
    per_class: dict[str, LabelOutcome] = Field(repr=False)

    @computed_field(repr=False)  # type: ignore[prop-decorator]
    @property
    def intervals(self) -> Intervals:
        return of_counts(self) | {"coverage": wilson(self.coverage, self.rows)}

    def reached(self, target: Target, label: str) -> float | None:
        if target.aim == "threshold":
            return target.value
        value: float | None = getattr(self if target.aim == "coverage" else self.per_class[label], target.aim)
        return value

    def meets(self, target: Target, label: str) -> bool:
        return (reached := self.reached(target, label)) is not None and reached >= target.value

    def is_doubtful(self, target: Target, label: str) -> bool:
        """Whether it meets the target on too few rows to rely on."""
        intervals = (self if target.aim == "coverage" else self.per_class[label]).intervals
        interval = intervals.get(target.aim) if self.meets(target, label) else None
        return interval is not None and interval[0] < target.value - MOST_DOUBT


class ThresholdReport(Record):
    state: Literal["trained", "saved", "unsaved", "outdated"]  # Outdated ones are not used.
    thresholds: dict[str, float] | None  # None where the most probable label is always given.
    targets: dict[str, Target] = Field(repr=False)
    validation: Outcome | None  # None where the session has no such rows.
    test: Outcome | None
    notices: list[str]
