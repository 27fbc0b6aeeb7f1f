"""Data-parallel training over several processes. Rank 0 runs the session; the others only take steps."""

import os

from textclf.errors import TrainingError

LOST_RANK = "Lost a rank"


def is_under_torchrun() -> bool:
    return int(os.environ.get("WORLD_SIZE") or 1) > 1 and {"RANK", "MASTER_ADDR"} <= os.environ.keys()


def lost_rank(cause: str) -> TrainingError:
    return TrainingError(LOST_RANK, cause, "`resume` goes on from the last checkpoint.")
