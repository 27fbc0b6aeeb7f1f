"""What `train` and `evaluate` report."""

from typing import Any

from pydantic import field_serializer

from textclf.analysis.scores import ConfusedPair, JudgedRow, Record, Scores
from textclf.analysis.targets import ThresholdReport
from textclf.data.source import Task
from textclf.errors import SessionError
from textclf.sessions.events import Refitted, Started, State
from textclf.sessions.session import Session
from textclf.sessions.timeline import Timeline


class Seconds(Record):
    prepare: float  # Reading and tokenising.
    fit: float  # All epochs, with their validation and checkpoints.


class Result(Record):
    """Its scores are the model's as it was trained. What saved thresholds do is under `thresholds`."""

    session: str  # Its path.
    state: State
    task: Task | None
    device: str | None
    best_epoch: int | None
    seconds: Seconds
    rows_per_second: float | None  # Training steps only.
    validation: Scores | None
    test: Scores | None
    test_original: Scores | None = None  # On the source's own labels, where test rows were edited.
    trained_rows: int | None = None  # On other data: how many of its rows the model was trained on.
    notices: list[str]
    error: str | None = None
    thresholds: ThresholdReport | None = None
    errors: list[JudgedRow] | None = None  # These two only when asked for: of test, or else of validation.
    confused_pairs: list[ConfusedPair] | None = None

    @field_serializer("validation", "test", "test_original")
    def _with_intervals(self, scores: Scores | None) -> dict[str, Any] | None:
        return scores.reported() if scores else None

    def __fspath__(self) -> str:
        return self.session


def read_result(session: Session) -> Result:
    timeline = Timeline(session)
    run = timeline.view()
    refits = [event.seconds for event in timeline.events if isinstance(event, Refitted)]
    thresholds, notices = _saved_thresholds(session)
    return Result(
        session=str(session.path),
        state=run.state,
        task=run.data.task if run.data else None,
        device=run.started.device if run.started else None,
        best_epoch=run.best.epoch if run.best else None,
        seconds=Seconds(
            prepare=session.manifest.read_seconds + timeline.seconds_before(Started),
            fit=sum(epoch.seconds for epoch in run.epochs) + sum(refits[-1:]),
        ),
        rows_per_second=run.rows_per_second,
        validation=run.best.validation if run.best else None,
        test=run.test,
        test_original=run.test_original,
        notices=[*run.notices, *notices],
        error=str(run.error) if run.error else None,
        thresholds=thresholds,
    )


def _saved_thresholds(session: Session) -> tuple[ThresholdReport | None, list[str]]:
    if not session.thresholds_file.exists():
        return None, []
    from textclf.evaluating.thresholding import Thresholds  # It needs NumPy, which most results do without.

    try:
        return Thresholds(session).report(), []
    except SessionError as error:  # The run's own scores still stand.
        return None, [str(error)]
