"""What a trial's log tells of its speed."""

from textclf.sessions import RunView, Timeline
from textclf.sessions.events import Phase, Started
from textclf.settings import MODELS
from textclf.tuning.tasks import Cost

LEAST_TIMED_SECONDS = 2.0  # The first steps are slow, and tell little.
SCORING_A_STEP = 0.6  # Scoring a row, in float32, against training on it.
SAVE_AND_LOAD_SECONDS = 1.0


def measured_cost(timeline: Timeline, view: RunView) -> Cost | None:
    """Of another trial like it."""
    if not (view.started and view.progress):
        left = _embedding_seconds_left(timeline, view)
        return None if left is None else Cost(left)
    if view.epochs and not view.epochs[-1].partial:
        per_epoch = sum(epoch.seconds for epoch in view.epochs) / len(view.epochs)
    else:
        per_epoch = sum(report.seconds for report in view.progress) / view.step * view.started.steps_per_epoch
    has_embedded = bool(_embedding(timeline))  # The next trial finds that work in the cache.
    return Cost(0 if has_embedded else timeline.seconds_before(Started), per_epoch, view.started.epochs)


def seconds_to_finish(timeline: Timeline, view: RunView) -> float | None:
    """None until it has shown its speed."""
    if not view.started:
        return _embedding_seconds_left(timeline, view)
    is_timed = sum(report.seconds for report in view.progress) >= LEAST_TIMED_SECONDS
    return view.seconds_left if is_timed else None


def seconds_to_wind_up(view: RunView) -> float:
    """For a network that is under way to be stopped, saved and tested."""
    if not (view.data and view.started and view.rows_per_second):
        return 0
    if "torch" not in MODELS[view.started.settings["model"]].traits:
        return 0
    rows = view.data.rows["test"] + (0 if view.epochs else view.data.rows["validation"])
    return SAVE_AND_LOAD_SECONDS + SCORING_A_STEP * rows / view.rows_per_second


def _embedding(timeline: Timeline) -> list[Phase]:
    return [each for each in timeline.events if isinstance(each, Phase) and each.name.startswith("Embedding")]


def _embedding_seconds_left(timeline: Timeline, view: RunView) -> float | None:
    """With the test texts, which it would need if it won."""
    phases = _embedding(timeline)
    if not (phases and view.data and (done := phases[-1].share)):
        return None
    if (seconds := phases[-1].time - phases[0].time) < LEAST_TIMED_SECONDS:
        return None
    rows, before = view.data.rows, phases[-2]
    # The shortest texts go first, so the rest will be no quicker than the latest.
    latest = (phases[-1].time - before.time) / (done - (before.share or 0))
    return latest * (1 - done) + seconds / done * rows["test"] / (rows["train"] + rows["validation"])
