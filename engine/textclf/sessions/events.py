"""What happens in a run. Each event is one line of its log, and screens know a run only through these."""

from time import time
from typing import Annotated, Any, Literal

from pydantic import Field

from textclf.analysis.scores import Record, Scores
from textclf.data.source import Task

State = Literal["queued", "running", "paused", "finished", "stopped", "failed", "interrupted"]
SplitName = Literal["validation", "test"]
ACTIVE_STATES: tuple[State, ...] = ("queued", "running", "paused")


class Timed(Record):
    time: float = Field(default_factory=lambda: round(time(), 3))  # Seconds since 1970.


class Phase(Timed):
    """What the run is busy with, in words, such as "Tokenising"."""

    kind: Literal["phase"] = "phase"
    name: str
    share: float | None = None  # How much of it is done, where that is known.


class Queued(Timed):
    """An ended run has been asked to go on, and waits for its turn."""

    kind: Literal["queued"] = "queued"


class Resumed(Timed):
    """The run goes on from a checkpoint. What the log holds of later steps no longer counts."""

    kind: Literal["resumed"] = "resumed"
    step: int


class Notice(Timed):
    kind: Literal["notice"] = "notice"
    text: str


class DataReady(Timed):
    kind: Literal["data"] = "data"
    name: str
    task: Task
    labels: list[str]  # The classes that the model learns.
    positive: str | None
    rows: dict[str, int]  # By split: train, validation and test.


class Started(Timed):
    kind: Literal["started"] = "started"
    settings: dict[str, Any]  # Every setting, with the adaptive ones decided.
    device: str  # In words, such as "CPU, 2 threads, bfloat16".
    epochs: int
    steps_per_epoch: int
    parameters: int
    vocabulary: int
    vector_coverage: float | None = None  # Share of training tokens that have a pretrained vector.


class GpuLoad(Record):
    utilisation: float | None  # From 0 to 1.
    used_bytes: int
    total_bytes: int


class Progress(Timed):
    """The steps since the last Progress, merged."""

    kind: Literal["progress"] = "progress"
    step: int  # Steps done since the start of the run.
    rows: int
    seconds: float  # Spent in those steps alone.
    loss: float
    accuracy: float
    learning_rate: float
    gpu: GpuLoad | None = None


class EpochEnded(Timed):
    """An epoch, or as much of the first as was done before a stop, has been scored on validation."""

    kind: Literal["epoch"] = "epoch"
    epoch: int  # From 1.
    step: int
    seconds: float  # Its steps, validation and checkpoint.
    train_loss: float
    train_accuracy: float
    validation_loss: float
    validation: Scores
    metric: str
    value: float  # Of `metric`, which picks the best epoch.
    best: bool  # If so, its checkpoint has been published.
    partial: bool = False


class Refitted(Timed):
    """The model has learned from the validation rows too. Their scores are from before that."""

    kind: Literal["refitted"] = "refitted"
    seconds: float


class PauseChanged(Timed):
    kind: Literal["pause"] = "pause"
    paused: bool


class Tested(Timed):
    """The best checkpoint has been scored on the test split."""

    kind: Literal["tested"] = "tested"
    scores: Scores
    original: Scores | None = None  # Where test rows were edited: on those rows as the source has them.


class Failure(Record):
    title: str
    cause: str
    advice: str


class Ended(Timed):
    kind: Literal["ended"] = "ended"
    state: State
    failure: Failure | None = None


Event = Annotated[
    Phase
    | Queued
    | Resumed
    | Notice
    | DataReady
    | Started
    | Progress
    | EpochEnded
    | Refitted
    | PauseChanged
    | Tested
    | Ended,
    Field(discriminator="kind"),
]


class Prediction(Record):
    label: str | list[str] | None  # A list for multi-label. None where the model abstains.
    confidence: float
    probabilities: dict[str, float]
    warning: str | None = None  # Set where the model had nothing to go on, or saved thresholds are outdated.


class Prompt(Timed):
    """A text that was tried, and the answer it got."""

    text: str
    prediction: Prediction
    epoch: int  # Of the checkpoint that answered.
