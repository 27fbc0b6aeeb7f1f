"""What `tune` reports: its winner's result, and how the winner was found."""

from pydantic import Field

from textclf.analysis.scores import Record
from textclf.repeating import Config
from textclf.sessions import Result, Session, read_result
from textclf.sessions.events import State
from textclf.tuning.board import Board, Trial


class Tuning(Record):
    state: State
    budget: float
    seconds: float
    metric: str
    score: float | None  # The winner's, on validation.
    default_score: float | None
    winner: int  # Its number among the trials.
    command: str  # Trains the winner again.
    trials_folder: str
    trials: list[Trial] = Field(repr=False)  # The winner first, then by score.
    notices: list[str]


class SearchResult(Result):
    tuning: Tuning


def read_search_result(winner: Session) -> SearchResult:
    winner = Session(winner.path)  # Another trial may have had this folder when it was last read.
    board = Board(winner)
    standing, default = board.standing, board.trials.get(1)
    tuning = Tuning(
        state=board.state,
        budget=standing.budget,
        seconds=board.seconds,
        metric=standing.metric,
        score=board.leader.score if board.leader else None,
        default_score=default.score if default else None,
        winner=standing.leader,
        command=Config.of(winner).command(),
        trials_folder=str(winner.trials_folder),
        trials=board.ranked(),
        notices=list(standing.notices),
    )
    return SearchResult(**dict(read_result(winner)), tuning=tuning)
