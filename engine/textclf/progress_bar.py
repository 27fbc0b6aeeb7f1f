"""The bar that the Python API shows when it is asked to. It is plain text, which any notebook can draw."""

from collections.abc import Callable

from tqdm import tqdm

from textclf.sessions import RunView, Session, Timeline

POLL_SECONDS = 0.25
_LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"


def show_progress(session: Session, wait: Callable[[float], bool]) -> None:
    """Until `wait`, given some seconds to wait, says that the run has ended."""
    timeline, ended = Timeline(session), False
    with tqdm(total=1, desc="Starting", bar_format=_LAYOUT, dynamic_ncols=True) as bar:
        while not ended:
            ended = wait(POLL_SECONDS)
            timeline.refresh()
            view = timeline.view()
            bar.n = 1 if view.state == "finished" else view.step / (view.total_steps or 1)
            bar.set_description_str(_doing(view), refresh=False)
            bar.set_postfix_str(_figures(view))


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
