"""The best weights so far, in one file with all that was fitted beside them, so they change together."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from textclf.analysis.decision import Decision
from textclf.analysis.scores import Record
from textclf.data import Reading
from textclf.errors import SessionError
from textclf.sessions.files import match_folder_access, replacing
from textclf.sessions.session import Session
from textclf.settings import Settings

DIGEST_SAMPLE = 4096
Weights = dict[str, NDArray[Any]]
Assets = dict[str, bytes]  # By file name.


class ModelCard(Record):
    epoch: int
    settings: Settings
    decision: Decision
    reading: Reading  # Of the training data: the first guess for how to read other data.
    learned_validation: bool = False


@dataclass(frozen=True)
class Checkpoint:
    card: ModelCard
    weights: Weights

    def digest(self) -> str:
        """Tells checkpoints apart, wherever they are copied, by their calibration and sampled weights."""
        decision = self.card.decision
        digest = hashlib.sha256(repr((self.card.epoch, decision.scale, decision.bias)).encode())
        for name in sorted(self.weights):
            values = self.weights[name].reshape(-1)
            digest.update(values[:: len(values) // DIGEST_SAMPLE | 1].tobytes())
        return digest.hexdigest()[:16]


def save_assets(session: Session, assets: Assets) -> None:
    session.model_folder.mkdir(exist_ok=True)
    match_folder_access(session.model_folder)
    for name, content in assets.items():
        with replacing(session.model_folder / name) as scratch:
            scratch.write_bytes(content)


def read_assets(session: Session) -> Assets:
    files = session.model_folder.glob("[!.]*")
    return {file.name: file.read_bytes() for file in files if file != session.checkpoint_file}


def publish_checkpoint(session: Session, checkpoint: Checkpoint) -> None:
    with replacing(session.checkpoint_file) as scratch:
        scratch.write_bytes(save(checkpoint.weights, {"card": checkpoint.card.model_dump_json()}))


def read_tensors(path: Path, *, only_metadata: bool = False) -> tuple[Weights, dict[str, str]]:
    """With their metadata, from one opening of a file that a run may replace at any moment."""
    with safe_open(path, "numpy") as file:
        names = [] if only_metadata else file.keys()
        return {name: file.get_tensor(name) for name in names}, file.metadata()


def read_checkpoint(session: Session) -> Checkpoint:
    with _reading_checkpoint(session):
        weights, metadata = session.steadily(partial(read_tensors, session.checkpoint_file))
        return Checkpoint(ModelCard.model_validate_json(metadata["card"]), weights)


def read_model(session: Session) -> tuple[Checkpoint, Assets]:
    """Both of one run, even while a search goes on."""
    return session.steadily(lambda: (read_checkpoint(session), read_assets(session)))


def read_card(session: Session) -> ModelCard:
    """Without the weights."""
    with _reading_checkpoint(session):
        _, metadata = session.steadily(partial(read_tensors, session.checkpoint_file, only_metadata=True))
        return ModelCard.model_validate_json(metadata["card"])


@contextmanager
def _reading_checkpoint(session: Session) -> Iterator[None]:
    if not session.has_model():
        session.refuse_lost_trial()
        running = session.is_running()
        cause = f"{session.name} " + (
            "has not finished an epoch yet" if running else "ended before its first epoch"
        )
        raise SessionError("No model", cause, "Wait for one." if running else "`resume` goes on with it.")
    try:
        yield
    except (SafetensorError, ValidationError) as error:
        raise SessionError("Damaged session", f"{session.checkpoint_file}: {error}") from None
