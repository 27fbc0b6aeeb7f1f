"""What the runner asks of any kind of model. It sees only events and NumPy arrays."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np

from textclf.analysis.problem import Floats, Problem, Targets
from textclf.data.arrays import Indices, Mask, Strings
from textclf.errors import TrainingError
from textclf.sessions.checkpoint import Assets, Checkpoint, ModelCard, Weights
from textclf.sessions.events import EpochEnded, Notice, Phase, Progress, Started
from textclf.settings import Settings

if TYPE_CHECKING:
    from textclf.training.ranks.team import Team

LearnerEvent = Phase | Notice | Started | Progress


@dataclass(frozen=True)
class Resumption:
    step: int
    tensors: Weights  # Empty for a learner that catches up by taking its steps again.
    best: ModelCard | None
    schedule_start: int  # The step at which the learning rate's schedule began: later for an extended run.
    epochs: list[EpochEnded]
    progress: list[Progress]


@dataclass(frozen=True)
class Job:
    """All that a learner is given. The test split is not here."""

    settings: Settings
    problem: Problem
    train_texts: Strings
    train_targets: Targets
    validation_texts: Strings
    cache: bool = True  # Whether work that a later run could use may be left on disk.
    resumption: Resumption | None = None
    team: "Team | None" = None


class Learner(Protocol):
    def __init__(self, job: Job) -> None: ...

    def fit(self) -> Generator[LearnerEvent, None, None]:
        """Train, with Started before the first Progress, and a Progress at the last step of each epoch.

        The runner pauses, validates and stops between events, so they should come several times a second.
        """

    def validation_logits(self) -> Floats: ...

    def assets(self) -> Assets:
        """Once it has started: the files that the scorer needs and no epoch changes."""

    def weights(self) -> Weights:
        """A copy of all that the epochs so far have learned."""


@runtime_checkable
class RefittingLearner(Protocol):
    def refit(self, validation_targets: Targets) -> Weights:
        """Learn from the validation rows too, now that they have made their choices. `fit` is still open."""


@runtime_checkable
class ResumableLearner(Protocol):
    """Any other learner is quick and repeatable, and resumes by taking its steps again."""

    def state(self) -> Weights:
        """All that it needs to go on from the step of its last Progress."""


@dataclass(frozen=True)
class Sight:
    """What a model read of one text, which may be less than all of it."""

    spans: Indices  # A start and an end for each token.
    cut: bool  # Whether it left out any text beyond those.
    attention: Floats | None = None  # On each token, where the model has any.


class Scorer(Protocol):
    def __init__(self, checkpoint: Checkpoint, assets: Assets, device: str, threads: int) -> None: ...

    def logits(self, texts: Strings) -> tuple[Floats, Mask]:
        """Raw scores, and for each text whether the model knew anything in it."""

    def embed(self, texts: Strings) -> Floats:
        """A vector for each text. Those of texts that the model takes to be alike point the same way."""

    def look(self, texts: list[str]) -> list[Sight]:
        """For texts without markup."""


@runtime_checkable
class PartlyCuttingScorer(Protocol):
    def logits_past_cut(self, texts: Strings) -> Floats:
        """From the part of the model that reads on where its `Sight` ends."""


@runtime_checkable
class CachingScorer(Protocol):
    def cached_logits(self, texts: Strings) -> Floats:
        """For texts that a later run is likely to score again. It may leave work on disk."""


def require_finite(logits: Floats, step: int) -> None:
    if not np.isfinite(logits).all():
        cause = f"the loss became NaN or infinite by step {step:,}"
        raise TrainingError("Training diverged", cause, "Lower learning_rate, or set clip=1.")
