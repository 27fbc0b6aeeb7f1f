"""Following a run from a command: a Rich bar on a terminal, plain lines in a log."""

import sys
from collections.abc import Callable, Iterator

from textclf.sessions import RunView, Timeline
from textclf_tui.cli.console import note
from textclf_tui.cli.narration import Narrator
from textclf_tui.display import duration

POLL_SECONDS = 0.5
Wait = Callable[[float], bool]  # Waits up to so many seconds, and says whether the run has ended.


def follow(timeline: Timeline, wait: Wait) -> None:
    """Show what the timeline has not yet read, until the run ends."""
    if sys.stderr.isatty():
        _follow_with_bar(timeline, wait)
    else:
        for _ in _narrate(timeline, wait, Narrator(steps=True)):
            pass


def _narrate(timeline: Timeline, wait: Wait, narrator: Narrator) -> Iterator[None]:
    if started := timeline.view().started:
        narrator.line(started)  # It takes the model and the number of steps from this.
    ended = False
    while not ended:
        ended, told = wait(POLL_SECONDS), len(timeline.events)
        timeline.refresh()
        for event in timeline.events[told:]:
            if line := narrator.line(event):
                note(line)
        yield


def _follow_with_bar(timeline: Timeline, wait: Wait) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(None),
        TextColumn("{task.fields[figures]}"),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("Starting", total=None, figures="")
        for _ in _narrate(timeline, wait, Narrator(steps=False)):
            view = timeline.view()
            training = view.started and view.phase == "Training"
            bar.update(
                task,
                description=f"Epoch {view.epoch}/{view.started.epochs}"
                if view.started and training
                else view.phase,
                total=view.total_steps or None,
                completed=view.step,
                figures=_figures(view) if training else "",
                refresh=True,
            )


def _figures(view: RunView) -> str:
    if not view.progress or view.seconds_left is None:
        return ""
    speed = f"{view.recent_rows_per_second:,.0f} rows/s"
    return f"loss {view.progress[-1].loss:.3f}  {speed}  {duration(view.seconds_left)} left"
