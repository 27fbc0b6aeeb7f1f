"""Training. Only the learners import torch, and they are loaded when a run starts."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.training.background import BackgroundRun, resume_run, start_run, unfinished_runs
    from textclf.training.detaching import hand_over
    from textclf.training.estimates import estimate_seconds
    from textclf.training.preloading import warm_up

__all__ = [
    "BackgroundRun",
    "estimate_seconds",
    "hand_over",
    "resume_run",
    "start_run",
    "unfinished_runs",
    "warm_up",
]
__getattr__ = lazy_exports(
    __name__,
    dict.fromkeys(("BackgroundRun", "resume_run", "start_run", "unfinished_runs"), "background")
    | {"estimate_seconds": "estimates", "hand_over": "detaching", "warm_up": "preloading"},
)
