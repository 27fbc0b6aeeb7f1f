"""A search as it goes, or as it ended: its budget, its trials by score, and the one under the cursor."""

from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from textclf.errors import TextclfError
from textclf.repeating import Config
from textclf.sessions import RunView, Session, Timeline
from textclf.tuning import Board, Trial
from textclf_tui.display import duration
from textclf_tui.jobs import LatestJob
from textclf_tui.widgets.curves import AccuracyChart, LossChart
from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.run_text import METRIC_NAMES, STATE_LOOKS, state_badge
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import fitted, meter, plain, set_titles
from textclf_tui.wording.scores import headline_text
from textclf_tui.wording.searches import (
    activity_text,
    clock_text,
    gain_text,
    passed_over_text,
    score_text,
    settings_text,
    state_text,
)

BADGE_WIDTH = 15
TRIAL_LOOKS = {
    "winner": ("◆", "bold $success"),
    "best": ("◆", "bold $success"),
    "running": STATE_LOOKS["running"],
    "finished": ("✓", "$muted"),
    "failed": STATE_LOOKS["failed"],
}
HALTED_LOOK = ("■", "$muted")


class SearchProgress(LineView):
    board: Board | None = None
    winner: RunView | None = None

    def draw(self, width: int, height: int) -> list[Content]:
        if not (board := self.board):
            return []
        badge = state_badge(board.state, "tuning" if board.state == "running" else "").stylize("bold")
        clock = plain(f" {clock_text(board)}")
        share = 1 if board.state == "finished" else board.share
        bar = meter(share, width - BADGE_WIDTH - clock.cell_length, STATE_LOOKS[board.state][1])
        return [fitted(badge, BADGE_WIDTH) + bar + clock, self._summary(board).pad_left(2)]

    def _summary(self, board: Board) -> Content:
        if board.is_live:
            return plain(activity_text(board), "$secondary")
        if board.state == "interrupted":
            return plain(
                "Its process has gone. The best so far predicts; c in Sessions tests it.", "$warning"
            )
        if test := self.winner and self.winner.test:
            return plain(f"The winner's test {headline_text(test)}", "bold")
        return Content()


class Leaderboard(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Open trial", tooltip="Open the trial, with its curves and scores"),
    ]

    @dataclass
    class Chosen(Message):
        session: Session

    def __init__(self) -> None:
        super().__init__()
        self.table = Table(empty=plain("Trials appear as they start.", "$muted"), classes="panel")
        self._progress = SearchProgress(classes="panel")
        self._charts = (LossChart(), AccuracyChart())
        self._notes = Static()
        self._board: Board | None = None
        self._trials: list[Trial] = []
        self._previewed: object = None
        self._command = ""

    @property
    def selected(self) -> Trial | None:
        return self._trials[self.table.cursor] if self._trials else None

    def compose(self) -> ComposeResult:
        self._previewing = LatestJob(self)
        yield self._progress
        yield self.table
        yield Horizontal(*self._charts, id="trial-curves")
        yield VerticalScroll(self._notes, id="trial-notes", classes="panel")

    def show(self, board: Board, winner: RunView | None) -> None:
        """The cursor stays with its trial as the ranks change, or at the top if it was there."""
        followed = self.selected if self.table.cursor and board is self._board else None
        self._board = self._progress.board = board
        self._progress.winner, self._trials = (
            winner or (self._progress.winner if followed else None),
            board.ranked(),
        )
        self._progress.redraw()
        set_titles(self._progress, plain(board.winner.name) + plain(" · search", "not bold $muted"))
        metric, trials = METRIC_NAMES[board.standing.metric], self._trials
        passed_over = next(filter(None, (passed_over_text(board, trial) for trial in trials)), "")
        title = plain("Trials") + plain(f" · {len(trials):,}", "not bold $muted")
        set_titles(self.table, title, plain(passed_over))
        self.table.columns = [
            Column("#", len(str(len(trials)))),
            Column("model", max((len(trial.model) for trial in trials), default=0) or 5, "left"),
            Column("state", 11, "left"),
            Column(f"val {metric}", len(metric) + 4),
            Column("gain", 7, optional=1),
            Column("time", 6, optional=2),
            Column("settings", 12, "left", most=200),
        ]
        self.table.show(len(trials), lambda row: _cells(board, trials[row]))
        number = followed.number if followed else board.standing.leader
        row = next((row for row, trial in enumerate(trials) if trial.number == number), 0)
        if row != self.table.cursor:
            self.table.move_to(row)
        self._preview()

    def command(self) -> str:
        """That trains the selected trial again."""
        return self._command

    def selected_session(self) -> Session | None:
        return self._board.session_of(self.selected) if self._board and self.selected else None

    def action_choose(self) -> None:
        if not (session := self.selected_session()):
            return
        if session.exists():
            self.post_message(self.Chosen(session))
        else:
            self.notify("Only the better trials keep their curves.", timeout=3)

    def on_table_highlighted(self) -> None:
        self._preview()

    def on_table_selected(self) -> None:
        self.action_choose()

    def _preview(self) -> None:
        board, trial, session = self._board, self.selected, self.selected_session()
        if not (board and trial and session) or self._previewed == (trial, board.standing):
            return
        self._previewed, self._command = (trial, board.standing), ""

        def done(preview: tuple[RunView, str]) -> None:
            view, self._command = preview
            for chart in self._charts:
                chart.show_run(view)
            self._notes.update(_notes(board, trial, self._command))
            title = plain(f"Trial {trial.number}") + plain(f" · {trial.model}", "not bold $muted")
            set_titles(
                self.query_one("#trial-notes"), title, plain("y copies the command" * bool(self._command))
            )

        def failed(_: TextclfError) -> None:  # Its folder has been cleared away, or has just moved.
            done((RunView(), ""))

        self._previewing.start(
            lambda _: (Timeline(session).view(), Config.of(session).command()), done, failed
        )


def _cells(board: Board, trial: Trial) -> list[Cell]:
    state = state_text(board, trial)
    symbol, colour = TRIAL_LOOKS.get(state, HALTED_LOOK)
    style = "bold" if trial is board.leader else "" if trial.state in ("finished", "running") else "$muted"
    return [
        plain(str(trial.number), "$muted"),
        plain(trial.model, style),
        plain(f"{symbol} {state}", colour),
        plain(score_text(board.standing.metric, trial.score), style),
        plain(gain_text(board, trial), style),
        plain(duration(trial.seconds), "$muted"),
        plain(settings_text(trial.settings), "$secondary"),
    ]


def _notes(board: Board, trial: Trial, command: str) -> Content:
    notes = []
    if trial.state == "failed":
        notes.append(plain(f"✗ {trial.note}", "$error"))
    if passed_over := passed_over_text(board, trial):
        notes.append(plain(f"! {passed_over}.", "$warning"))
    if trial is board.leader:
        notes += [plain(f"! {text}", "$warning") for text in board.standing.notices]
    return Content("\n").join([*notes, plain(command or settings_text(trial.settings))])
