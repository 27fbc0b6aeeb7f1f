"""Training. Only the learners import torch, and they are loaded when a run starts."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.training.background import BackgroundRun as BackgroundRun
    from textclf.training.background import resume_run as resume_run
    from textclf.training.background import start_run as start_run
    from textclf.training.background import unfinished_runs as unfinished_runs
    from textclf.training.detaching import hand_over as hand_over
    from textclf.training.estimates import estimate_seconds as estimate_seconds
    from textclf.training.preloading import warm_up as warm_up

__getattr__ = lazy_exports(__name__)
