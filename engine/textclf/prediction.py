"""Answers from a session's best checkpoint."""

from collections.abc import Iterable
from pkgutil import resolve_name

import pyarrow as pa
from safetensors import SafetensorError

from textclf.analysis.problem import Floats
from textclf.answers import Answers
from textclf.data.arrays import Mask, Strings
from textclf.data.memory import as_texts
from textclf.errors import SessionError
from textclf.sessions.checkpoint import Assets, Checkpoint, read_assets, read_checkpoint
from textclf.sessions.events import Prediction
from textclf.sessions.session import Session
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

    def predict(self, texts: Iterable[str]) -> list[Prediction]:
        return [Prediction(**record) for record in self.answer(texts).records()]

    def answer(self, texts: Iterable[str]) -> Answers:
        """The same as arrays, which is quicker for many texts."""
        probabilities, understood = self._score(texts)
        return Answers(self.decision.problem, probabilities, self.decision.answers(probabilities), understood)

    def predict_proba(self, texts: Iterable[str], *, cache: bool = False) -> Floats:
        """A row for each text and a column for each of `labels`. With `cache`, slow work is kept on disk."""
        if cache and isinstance(self.scorer, CachingScorer):
            return self.decision.probabilities(self.scorer.cached_logits(_as_arrow(texts)))
        return self._score(texts)[0]

    def _score(self, texts: Iterable[str]) -> tuple[Floats, Mask]:
        logits, understood = self.scorer.logits(_as_arrow(texts))
        return self.decision.probabilities(logits), understood


class Predictor(Model):
    """A session's best model. It is a copy of its own, so it is safe to use while the run goes on."""

    def __init__(self, session: Session, *, device: str = "cpu", threads: int = 0) -> None:
        self.session = session
        self._device, self._threads = device, threads
        self._version: tuple[int, int] | None = None
        self.refresh()

    def refresh(self) -> bool:
        """Load a better checkpoint if the run has published one, and say whether it had."""
        file = self.session.checkpoint_file.stat() if self.session.has_model() else None
        version = (file.st_ino, file.st_mtime_ns) if file else None
        if self._version and version in (self._version, None):
            return False
        checkpoint = read_checkpoint(self.session)
        try:
            super().__init__(checkpoint, read_assets(self.session), self._device, self._threads)
        except (KeyError, ValueError, SafetensorError) as error:
            cause = f"a file in {self.session.model_folder} is missing or broken ({error!s:.80})"
            raise SessionError("Damaged session", cause) from None
        self._version = version
        return True


def _as_arrow(texts: Iterable[str]) -> Strings:
    if isinstance(texts, pa.Array | pa.ChunkedArray) and not texts.null_count:
        return texts
    return as_texts([texts] if isinstance(texts, str) else texts)
