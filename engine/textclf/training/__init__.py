"""Training. Only the learners import torch, and they are loaded when a run starts."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.training.background import BackgroundRun, start_run
    from textclf.training.preloading import warm_up

__all__ = ["BackgroundRun", "start_run", "warm_up"]
__getattr__ = lazy_exports(
    __name__, {"BackgroundRun": "background", "start_run": "background", "warm_up": "preloading"}
)
