"""The bars that the Python API shows when it is asked to. They are plain text, for any notebook."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from textclf.sessions import RunView, Session, Timeline
from textclf.tuning.board import Board

POLL_SECONDS = 0.25
_LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"


Standing = tuple[str, float, str]  # What is being done, the share that is done, and figures.


@contextmanager
def showing_shares() -> Iterator[Callable[..., None]]:
    """Gives a function to call with each `Standing`."""
    with tqdm(total=1, desc="Starting", bar_format=_LAYOUT, dynamic_ncols=True) as bar:

        def tell(doing: str, share: float, figures: str = "") -> None:
            bar.n = min(share, 1)
            bar.set_description_str(doing, refresh=False)
            bar.set_postfix_str(figures)

        yield tell


def show_run(session: Session, wait: Callable[[float], bool], *, search: bool) -> None:
    """Until `wait`, given some seconds to wait, says that the run or the search has ended."""
    timeline, board, ended = Timeline(session), Board(session) if search else None, False
    with showing_shares() as tell:
        while not ended:
            ended = wait(POLL_SECONDS)
            tell(*(_of_search(board) if board else _of_run(timeline)))


def _of_run(timeline: Timeline) -> Standing:
    timeline.refresh()
    view = timeline.view()
    return (
        _doing(view),
        1 if view.state == "finished" else view.step / (view.total_steps or 1),
        _figures(view),
    )


def _of_search(board: Board) -> Standing:
    board.refresh()
    standing, leader = board.standing, board.leader
    best = f"best {standing.metric} {leader.score:.3f}" if leader and leader.score is not None else ""
    if board.state == "finished":
        return "Finished", 1, best
    return f"Trial {len(board.trials)}", board.seconds / standing.budget, best


def _doing(view: RunView) -> str:
    if view.state != "running":
        return view.state.title()
    return (
        f"Epoch {view.epoch}/{view.started.epochs}"
        if view.started and view.phase == "Training"
        else view.phase
    )


def _figures(view: RunView) -> str:
    figures = [f"loss {view.progress[-1].loss:.3f}"] if view.progress else []
    if best := view.best:
        figures.append(f"validation {best.metric} {best.value:.3f}")
    return ", ".join(figures)
