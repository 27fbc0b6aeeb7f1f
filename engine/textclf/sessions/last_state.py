"""The last checkpoint: all that a learner needs to go on from a step."""

import os
from dataclasses import dataclass

from safetensors import SafetensorError
from safetensors.numpy import save

from textclf.errors import SessionError
from textclf.sessions.checkpoint import Weights, read_tensors
from textclf.sessions.files import replacing
from textclf.sessions.session import Session
from textclf.sessions.view import RunView
from textclf.settings import MODELS


@dataclass(frozen=True)
class LastState:
    step: int
    tensors: Weights


def save_last_state(session: Session, state: LastState) -> None:
    # The scores so far are read back from the log, so it must never be behind this file.
    with session.events_file.open("ab") as log:
        os.fsync(log.fileno())
    with replacing(session.last_state_file) as scratch:
        scratch.write_bytes(save(state.tensors, {"step": str(state.step)}))


def point_to_resume_from(session: Session, run: RunView, *, only_step: bool = False) -> LastState:
    """A run never starts afresh over a model that it has saved."""
    if "torch" not in MODELS[session.manifest.settings["model"]].traits:
        return LastState(run.step, {})
    if not (run.epochs or session.last_state_file.exists()):
        return LastState(0, {})
    try:
        weights, metadata = read_tensors(session.last_state_file, only_metadata=only_step)
        return LastState(int(metadata["step"]), weights)
    except (SafetensorError, FileNotFoundError):
        cause = f"{session.last_state_file} is missing or damaged"
        raise SessionError(
            "Cannot resume", cause, "Its best model is unharmed; train a new run for more."
        ) from None
