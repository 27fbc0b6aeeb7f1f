"""Following a run from a command: a Rich bar on a terminal, plain lines in a log."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from textclf.sessions import RunView, Timeline
from textclf_tui.cli.console import note
from textclf_tui.cli.narration import Narrator
from textclf_tui.display import duration

if TYPE_CHECKING:
    from textclf.training import BackgroundRun

POLL_SECONDS = 0.5


def follow(run: "BackgroundRun") -> RunView:
    """Show the run until it ends, and return how it ended."""
    timeline = Timeline(run.session)
    if sys.stderr.isatty():
        _follow_with_bar(run, timeline)
    else:
        for _ in _narrate(run, timeline, Narrator(steps=True)):
            pass
    return timeline.view()


def _narrate(run: "BackgroundRun", timeline: Timeline, narrator: Narrator) -> Iterator[None]:
    told, ended = 0, False
    while not ended:
        ended = run.wait(POLL_SECONDS)
        timeline.refresh()
        for event in timeline.events[told:]:
            if line := narrator.line(event):
                note(line)
        told = len(timeline.events)
        yield


def _follow_with_bar(run: "BackgroundRun", timeline: Timeline) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(None),
        TextColumn("{task.fields[figures]}"),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("Starting", total=None, figures="")
        for _ in _narrate(run, timeline, Narrator(steps=False)):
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
