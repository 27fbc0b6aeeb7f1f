"""A run as it stood at one moment, and the figures that follow from its events."""

from dataclasses import dataclass, field

from textclf.analysis.scores import Scores
from textclf.errors import TextclfError
from textclf.sessions.events import DataReady, EpochEnded, Progress, Prompt, Started, State

RECENT_REPORTS = 15


@dataclass(frozen=True)
class RunView:
    state: State = "queued"
    seconds: float = 0  # Since the run began, without its pauses.
    phase: str = ""
    phase_share: float | None = None
    data: DataReady | None = None
    started: Started | None = None
    progress: list[Progress] = field(default_factory=list)
    epochs: list[EpochEnded] = field(default_factory=list)
    test: Scores | None = None
    test_original: Scores | None = None  # On the source's own labels, where test rows were edited.
    notices: list[str] = field(default_factory=list)
    prompts: list[Prompt] = field(default_factory=list)
    error: TextclfError | None = None

    @property
    def step(self) -> int:
        return self.progress[-1].step if self.progress else 0

    @property
    def total_steps(self) -> int:
        return self.started.epochs * self.started.steps_per_epoch if self.started else 0

    @property
    def epoch(self) -> int:
        """The epoch under way, or the last one, from 1."""
        return max(1, -(-self.step // self.started.steps_per_epoch)) if self.started else 0

    @property
    def best(self) -> EpochEnded | None:
        return next((epoch for epoch in reversed(self.epochs) if epoch.best), None)

    @property
    def rows_per_second(self) -> float | None:
        """Over all training steps."""
        return _rate(self.progress)

    @property
    def recent_rows_per_second(self) -> float | None:
        return _rate(self.progress[-RECENT_REPORTS:])

    @property
    def seconds_left(self) -> float | None:
        """Until the last epoch ends; stopping early makes it less."""
        if not (self.started and self.progress and self.state in ("running", "paused")):
            return None
        if self.epochs:
            seconds_a_step = sum(epoch.seconds for epoch in self.epochs) / self.epochs[-1].step
        else:
            seconds_a_step = sum(report.seconds for report in self.progress) / self.step
        return (self.total_steps - self.step) * seconds_a_step


def _rate(reports: list[Progress]) -> float | None:
    seconds = sum(report.seconds for report in reports)
    return sum(report.rows for report in reports) / seconds if seconds else None
