"""What `train` and `evaluate` report."""

from textclf.analysis.scores import Record, Scores
from textclf.data.source import Task
from textclf.sessions.events import Refitted, Started, State
from textclf.sessions.session import Session
from textclf.sessions.timeline import Timeline


class Seconds(Record):
    prepare: float  # Reading and tokenising.
    fit: float  # All epochs, with their validation and checkpoints.


class Result(Record):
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

    def __fspath__(self) -> str:
        return self.session


def read_result(session: Session) -> Result:
    timeline = Timeline(session)
    run = timeline.view()
    refits = [event.seconds for event in timeline.events if isinstance(event, Refitted)]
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
        notices=run.notices,
        error=str(run.error) if run.error else None,
    )
