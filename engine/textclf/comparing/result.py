"""What `compare` reports."""

from collections.abc import Iterable
from typing import Self

from pydantic import Field

from textclf.analysis.scores import ClassScores, Record, Scores
from textclf.comparing import wording
from textclf.comparing.comparison import Comparison
from textclf.comparing.differences import Difference
from textclf.comparing.disagreements import Disagreement
from textclf.comparing.outcome import Outcome, PairTest, RunResult
from textclf.comparing.pairing import LabelChoice
from textclf.comparing.prompting import Panel, Reply
from textclf.comparing.runs import Run
from textclf.sessions.events import SplitName, State


class OwnScores(Record):
    """As a run reported them, on its own rows and labels."""

    rows: int
    accuracy: float
    macro_f1: float | None
    roc_auc: float | None
    average_precision: float | None
    per_class: dict[str, ClassScores] = Field(repr=False)

    @classmethod
    def of(cls, scores: Scores | None) -> Self | None:
        return cls.model_validate(scores, from_attributes=True) if scores else None


class EpochPoint(Record):
    epoch: int
    step: int
    train_loss: float
    validation_loss: float
    seconds: float
    accuracy: float
    macro_f1: float | None


class RunSummary(Record):
    name: str
    session: str
    state: State
    model: str
    best_epoch: int | None
    seconds: float
    validation: OwnScores | None
    test: OwnScores | None
    test_original: OwnScores | None
    epochs: list[EpochPoint] = Field(repr=False)

    @classmethod
    def of(cls, run: Run) -> Self:
        view = run.view
        return cls(
            name=run.name,
            session=str(run.session.path),
            state=view.state,
            model=run.session.manifest.model,
            best_epoch=view.best.epoch if view.best else None,
            seconds=view.seconds,
            validation=OwnScores.of(run.scores("validation")),
            test=OwnScores.of(view.test),
            test_original=OwnScores.of(view.test_original),
            epochs=[
                EpochPoint.model_validate(dict(epoch.validation) | dict(epoch) | {"seconds": seconds})
                for epoch, seconds in zip(view.epochs, run.epoch_seconds, strict=True)
            ],
        )


class JudgedPair(PairTest):
    verdict: str


class Paired(Record):
    labels: LabelChoice
    rows: int
    scores: list[RunResult]
    tests: list[JudgedPair]
    cautions: list[str]

    @classmethod
    def of(cls, outcome: Outcome) -> Self:
        tests = [JudgedPair(**dict(test), verdict=wording.verdict(test)) for test in outcome.tests]
        return cls(**dict(outcome) | {"tests": tests}, cautions=wording.cautions(outcome))


class DisagreeingRows(Record):
    count: int
    rows: list[Disagreement] = Field(repr=False)


class Asked(Record):
    text: str
    answers: list[Reply]


class ComparisonResult(Record):
    sessions: list[RunSummary] = Field(repr=False)
    differences: list[Difference]
    split: SplitName
    same_rows: bool
    paired: Paired | None
    other_labels: list[Paired]
    disagreements: DisagreeingRows
    prompts: list[Asked]
    notices: list[str]

    @classmethod
    def of(cls, comparison: Comparison, prompts: Iterable[str] = (), rows: int | None = 10) -> Self:
        """With that many of the disagreements, or all of them."""
        outcomes, disagreements = list(map(Paired.of, comparison.outcomes)), comparison.disagreements()
        return cls(
            sessions=list(map(RunSummary.of, comparison.runs)),
            differences=comparison.differences,
            split=comparison.split,
            same_rows=bool(comparison.pairing and comparison.pairing.same_rows),
            paired=outcomes[0] if outcomes else None,
            other_labels=outcomes[1:],
            disagreements=DisagreeingRows(count=len(disagreements), rows=list(disagreements[:rows])),
            prompts=ask_all(comparison, prompts),
            notices=comparison.notices,
        )


def ask_all(comparison: Comparison, prompts: Iterable[str]) -> list[Asked]:
    panel = Panel()
    return [Asked(text=text, answers=panel.ask(comparison.runs, text)) for text in prompts]
