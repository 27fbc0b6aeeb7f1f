"""A search for the command line: a live table on a terminal, a line a trial in a log, and its result."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from textclf.phrases import counted
from textclf.tuning import Board, SearchResult, Trial
from textclf_tui.cli.console import note, print_json, print_table, say, say_command
from textclf_tui.cli.progress import POLL_SECONDS, Wait
from textclf_tui.cli.report import print_result
from textclf_tui.display import duration, shown
from textclf_tui.wording.searches import (
    activity_text,
    clock_text,
    gain_text,
    passed_over_text,
    score_text,
    settings_text,
    state_text,
)

if TYPE_CHECKING:
    from rich.console import RenderableType

SHOWN_TRIALS = 10
QUIET_SECONDS = 10  # In a log, a long trial says this often that it is alive.


def follow_search(board: Board, wait: Wait, how_to_end: str = "Ctrl-C") -> None:
    if not sys.stderr.isatty():
        _narrate(board, wait)
        return
    from rich.console import Console
    from rich.live import Live

    console = Console(stderr=True)
    with Live(console=console, transient=True, auto_refresh=False) as live:
        for _ in _refreshing(board, wait):
            rows = min(SHOWN_TRIALS, max(console.height - 5, 1))
            live.update(_live_view(board, rows, how_to_end), refresh=True)


def print_search_result(result: SearchResult, board: Board, as_json: bool) -> None:
    if as_json:
        print_json(result.model_dump())
        return
    print_result(result, as_json=False)
    tuning = result.tuning
    if tuning.score is None:
        return
    say()
    rows = [_cells(board, trial) for trial in _top(board, SHOWN_TRIALS)]
    print_table(_header(board), rows, text_columns=len(rows[0]))
    say()
    count = counted(len(tuning.trials), "trial")
    say(f"{count} in {duration(tuning.seconds)}. The others' curves are in {tuning.trials_folder}")
    for text in (
        *filter(None, [passed_over_text(board, each) for each in _top(board, SHOWN_TRIALS)]),
        *tuning.notices,
    ):
        say(text)
    say("To train the winner again:")
    say_command(f"  {tuning.command}")


def _refreshing(board: Board, wait: Wait) -> Iterator[None]:
    ended = False
    while not ended:
        ended = wait(POLL_SECONDS)
        board.refresh()
        yield


def _narrate(board: Board, wait: Wait) -> None:
    told, told_at = 0, 0.0
    for _ in _refreshing(board, wait):
        while (trial := board.trials.get(told + 1)) and trial.state != "running":
            told, told_at = trial.number, board.seconds
            number, model, state, score, gain, seconds, rest = _cells(board, trial)
            note(f"Trial {number:<3} {model:<11} {state:<9} {score:>6} {gain:>6} {seconds:>6}  {rest}")
        if board.is_live and board.seconds - told_at >= QUIET_SECONDS:
            told_at = board.seconds
            note(f"  {clock_text(board)}  {activity_text(board)}")


def _live_view(board: Board, rows: int, how_to_end: str) -> "RenderableType":
    from rich.console import Group
    from rich.progress_bar import ProgressBar
    from rich.table import Column, Table
    from rich.text import Text

    gauge = Table.grid(Column(no_wrap=True), Column(width=20), Column(no_wrap=True, ratio=1), padding=(0, 2))
    gauge.expand = True
    gauge.add_row(clock_text(board), ProgressBar(1, board.share), Text(shown(activity_text(board))))
    table = Table(box=None, pad_edge=False, expand=True)
    for place, title in enumerate(_header(board)):
        table.add_column(
            title, justify="right" if 3 <= place < 6 else "left", no_wrap=True, ratio=place == 6 or None
        )
    for trial in _top(board, rows):
        style = "bold green" if trial is board.leader else "" if trial.state == "finished" else "dim"
        table.add_row(*(Text(shown(cell)) for cell in _cells(board, trial)), style=style)
    return Group(gauge, table, Text(f"{how_to_end} ends the search with the best so far.", "dim"))


def _top(board: Board, count: int) -> list[Trial]:
    """The best of each model is among them, and so is the default that they are measured against."""
    ranked = board.ranked()
    marks = {1, *{trial.model: trial.number for trial in reversed(ranked)}.values()}
    shown_first = sorted(ranked, key=lambda trial: trial.number not in marks)[:count]
    return [trial for trial in ranked if trial in shown_first]


def _header(board: Board) -> tuple[str, ...]:
    return "Trial", "Model", "State", f"Val {board.standing.metric}", "Gain", "Time", "Settings"


def _cells(board: Board, trial: Trial) -> tuple[str, ...]:
    return (
        str(trial.number),
        trial.model,
        state_text(board, trial),
        score_text(board.standing.metric, trial.score),
        gain_text(board, trial),
        duration(trial.seconds),
        trial.note if trial.state == "failed" else settings_text(trial.settings),
    )
