"""The hybrid model: the ngram model, with a frozen sentence encoder's embedding beside each text's n-grams.

- The encoder brings meaning that a few rows cannot teach; the n-grams bring the exact words that it blurs.
- Nothing flows back into the encoder, so each text is embedded once, and the embeddings are cached.
- Embeddings are centred. What all texts share would only slow the solver down.
"""

from collections.abc import Generator
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from textclf.analysis.problem import Floats
from textclf.data.arrays import Mask, Strings, to_arrow
from textclf.downloads.fetching import finish
from textclf.encoders import Encoder, SentenceEmbedder, choose_encoder, fetch_encoder
from textclf.encoders.encoder import EncoderTokenizer
from textclf.linear.ngram import NgramLearner
from textclf.linear.scorer import NgramScorer
from textclf.linear.solver import Singles
from textclf.sessions.checkpoint import Assets, Checkpoint
from textclf.sessions.events import Phase
from textclf.settings import Settings
from textclf.training.learner import Sight

CENTRE_FILE = "centre.safetensors"


class HybridLearner(NgramLearner):
    def _defaults(self) -> dict[str, Any]:
        encoder = choose_encoder(self._job.settings, self._job.train_texts, fine_tuning=False)
        return super()._defaults() | {"encoder": encoder, "epochs": 8}

    def _embed(self, texts: Strings) -> Generator[Phase, None, Singles | None]:
        settings = self._settings
        assert settings.encoder
        folder = yield from fetch_encoder(settings.encoder)
        yield Phase(name="Loading the encoder")
        encoder = Encoder.from_folder(folder)
        embedder = SentenceEmbedder(encoder, settings, settings.device, settings.threads)
        embeddings = yield from embedder.embed_cached(texts, self._job.cache)
        centre = embeddings[: len(self._train_rows)].mean(axis=0)
        self._assets |= encoder.assets() | {CENTRE_FILE: save({"centre": centre})}
        self._device = embedder.describe_device()
        return _as_features(embeddings, centre, settings)


class HybridScorer(NgramScorer):
    def __init__(self, checkpoint: Checkpoint, assets: Assets, device: str, threads: int) -> None:
        encoder, self._settings = Encoder.from_assets(assets), checkpoint.card.settings
        self._embedder = SentenceEmbedder(encoder, self._settings, device, threads)
        self._encoder_tokens = EncoderTokenizer(encoder, self._settings)
        self._centre, self._embedding_width = load(assets[CENTRE_FILE])["centre"], self._embedder.width
        super().__init__(checkpoint, assets, device, threads)

    def logits(self, texts: Strings) -> tuple[Floats, Mask]:
        logits, understood = self._logits(texts, self._features(texts))
        # The encoder knows many words that training never saw.
        if len(strange := np.flatnonzero(~understood)):
            understood[strange] = self._encoder_tokens.encode(texts.take(to_arrow(strange))).understood
        return logits, understood

    def cached_logits(self, texts: Strings) -> Floats:
        embeddings = finish(self._embedder.embed_cached(texts))
        return self._logits(texts, _as_features(embeddings, self._centre, self._settings))[0]

    def logits_past_cut(self, texts: Strings) -> Floats:
        return self._logits(texts, np.zeros((len(texts), self._embedding_width), np.float32))[0]

    def embed(self, texts: Strings) -> Floats:
        return self._embed(texts, self._features(texts))

    def look(self, texts: list[str]) -> list[Sight]:
        located = self._encoder_tokens.locate(texts)
        return list(map(Sight, located.spans, located.full))

    def _features(self, texts: Strings) -> Singles:
        return _as_features(self._embedder.embed(texts), self._centre, self._settings)


def _as_features(embeddings: Singles, centre: Singles, settings: Settings) -> Singles:
    return (embeddings - centre) * np.float32(settings.encoder_weight)
