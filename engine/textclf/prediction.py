"""Answers from a session's best checkpoint."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

import pyarrow as pa
from safetensors import SafetensorError

from textclf import explaining
from textclf.analysis.problem import Floats
from textclf.answers import Answers
from textclf.data.arrays import Mask, Strings
from textclf.data.memory import as_texts
from textclf.errors import SessionError
from textclf.sessions.checkpoint import Assets, Checkpoint, read_assets, read_checkpoint, read_model
from textclf.sessions.events import Prediction
from textclf.sessions.session import Session
from textclf.sessions.thresholds import followed_decision
from textclf.settings import MODELS
from textclf.training.learner import CachingScorer, Scorer


class Model:
    """A checkpoint, loaded and ready to answer."""

    def __init__(self, checkpoint: Checkpoint, assets: Assets, device: str = "cpu", threads: int = 0) -> None:
        card = checkpoint.card
        self.scorer: Scorer = resolve_name(MODELS[card.settings.model].scorer)(
            checkpoint, assets, device, threads
        )
        self.card, self.epoch, self.decision, self.reading = card, card.epoch, card.decision, card.reading
        self.task, self.labels = card.decision.problem.task, card.decision.problem.labels
        self.notice: str | None = None  # Set while saved thresholds are outdated, and so not in `decision`.

    def predict(self, texts: Iterable[str]) -> list[Prediction]:
        return [Prediction(**record) for record in self.answer(texts).records()]

    def answer(self, texts: Iterable[str]) -> Answers:
        """The same as arrays, which is quicker for many texts."""
        probabilities, understood = self._score(texts)
        chosen = self.decision.answers(probabilities)
        return Answers(self.decision.problem, probabilities, chosen, understood, self.notice)

    def predict_proba(self, texts: Iterable[str], *, cache: bool = False) -> Floats:
        """A row for each text and a column for each of `labels`. With `cache`, slow work is kept on disk."""
        if cache and isinstance(self.scorer, CachingScorer):
            return self.decision.probabilities(self.scorer.cached_logits(_as_arrow(texts)))
        return self._score(texts)[0]

    def explain(self, texts: Iterable[str], label: str | None = None) -> "list[explaining.Explanation]":
        """Each word's push toward or against `label`, or else each text's answer."""
        return explaining.explain(self, texts, label)

    def _score(self, texts: Iterable[str]) -> tuple[Floats, Mask]:
        logits, understood = self.scorer.logits(_as_arrow(texts))
        return self.decision.probabilities(logits), understood


class Predictor(Model):
    """A session's best model. It is a copy of its own, so it is safe to use while the run goes on.

    `decision` follows the session's saved thresholds, and `card.decision` is as it was trained.
    """

    def __init__(self, session: Session, *, device: str = "cpu", threads: int = 0) -> None:
        self.session = session
        self._device, self._threads = device, threads
        self._version: tuple[int, int] | None = None
        self._thresholds_version: tuple[int, int] | None = None
        self._kept_assets: dict[tuple[int, int] | None, Assets] = {}
        self._neighbours: explaining.Neighbours | None = None
        self.refresh()

    def __repr__(self) -> str:
        model = self.card.settings.model
        return f"<Predictor of {self.session.name!r}: {model}, {self.task}, {len(self.labels)} labels>"

    def refresh(self) -> bool:
        """Load a better checkpoint or changed thresholds, if there are any, and say whether there were."""
        version = _version_of(self.session.thresholds_file)
        if not self._load_checkpoint() and version == self._thresholds_version:
            return False
        self.decision, self.notice = followed_decision(self.session, self.card.decision, self._digest)
        self._thresholds_version = version
        return True

    def similar(self, texts: Iterable[str], count: int = 5) -> "list[list[explaining.Neighbour]]":
        """The training rows nearest to each text. The first call reads the session's data."""
        self._neighbours = (self._neighbours and self._neighbours.following(self)) or explaining.Neighbours(
            self
        )
        return self._neighbours.nearest(texts, count)

    def _load_checkpoint(self) -> bool:
        version = self.session.steadily(partial(_version_of, self.session.checkpoint_file))
        if self._version and version in (self._version, None):
            return False
        checkpoint, assets = self.session.steadily(lambda: (read_checkpoint(self.session), self._assets()))
        digest = checkpoint.digest()
        with naming_damage(self.session):
            super().__init__(checkpoint, assets, self._device, self._threads)
        self._version, self._digest = version, digest
        return True

    def _assets(self) -> Assets:
        """No epoch changes them, but a search gives its winner's folder to another run."""
        run = _version_of(self.session.manifest_file)
        assets = self._kept_assets.get(run) or read_assets(self.session)
        if self._version:  # They may be large, so only a predictor that follows a run keeps them.
            self._kept_assets = {run: assets}
        return assets


def trained_model(session: Session, device: str, threads: int) -> Model:
    """A session's best model as it was trained: saved thresholds are not read."""
    checkpoint, assets = read_model(session)
    with naming_damage(session):
        return Model(checkpoint, assets, device, threads)


@contextmanager
def naming_damage(session: Session) -> Iterator[None]:
    """Around the making of a model from a session's files."""
    try:
        yield
    except (KeyError, ValueError, SafetensorError) as error:
        cause = f"a file in {session.model_folder} is missing or broken ({error!s:.80})"
        raise SessionError("Damaged session", cause) from None


def _version_of(path: Path) -> tuple[int, int] | None:
    try:
        file = path.stat()
    except FileNotFoundError:
        return None
    return file.st_ino, file.st_mtime_ns


def _as_arrow(texts: Iterable[str]) -> Strings:
    if isinstance(texts, pa.Array | pa.ChunkedArray) and not texts.null_count:
        return texts
    return as_texts([texts] if isinstance(texts, str) else texts)
