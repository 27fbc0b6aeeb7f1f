"""A frozen encoder that turns each text into one vector of unit length."""

from collections.abc import Generator

import numpy as np
import pyarrow.compute as pc
import xxhash
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from textclf.data import hash_texts
from textclf.data.arrays import Strings, to_arrow, to_numpy
from textclf.encoders.cache import EmbeddingCache
from textclf.encoders.encoder import Encoder, EncoderTokenizer
from textclf.models.pooling import Pooling
from textclf.models.transformer import run_encoder
from textclf.sessions.events import Phase
from textclf.settings import Settings
from textclf.training.cpu import keep_freed_memory
from textclf.training.crew import crew_for
from textclf.training.devices import choose_device, describe_device
from textclf.training.scoring import score_rows
from textclf.training.token_store import TokenStore

Embeddings = NDArray[np.float32]
BLOCK_BYTES = 100_000  # Of text between progress reports, and so between chances to stop.


class SentenceEmbedder:
    def __init__(self, encoder: Encoder, settings: Settings, device: str, threads: int) -> None:
        keep_freed_memory()
        self._encoder, self._settings, self._threads = encoder, settings, threads
        self._device = choose_device(device)
        self._tokenizer = EncoderTokenizer(encoder, settings)
        self._network = encoder.build().to(self._device)
        self.width: int = self._network.config.hidden_size
        self._mean = Pooling("mean", self.width)

    def describe_device(self) -> str:
        with crew_for(self._device, self._threads) as crew:
            return describe_device(self._device, crew.size, bfloat16=False)

    def embed(self, texts: Strings) -> Embeddings:
        store = TokenStore(self._tokenizer.encode(texts).ids, self._device)
        with crew_for(self._device, self._threads) as crew:
            return score_rows(self._forward, self.width, store, crew)

    def embed_cached(self, texts: Strings, cache: bool = True) -> Generator[Phase, None, Embeddings]:
        """Each distinct text is embedded once, and only if no earlier run has done it."""
        hashes, first_row, distinct_of = np.unique(hash_texts(texts), return_index=True, return_inverse=True)
        vectors = np.empty((len(hashes), self.width), np.float32)
        saved = EmbeddingCache(self._identity()) if cache else None
        missing = np.flatnonzero(~saved.fill(hashes, vectors)) if saved else np.arange(len(hashes))
        waiting = texts.take(to_arrow(first_row[missing]))
        sizes = to_numpy(pc.binary_length(waiting))
        order = np.argsort(sizes, kind="stable")  # So that a block holds texts of like length.
        blocks = np.cumsum(sizes[order].clip(max=2000)) // (
            BLOCK_BYTES * (1 if self._device.type == "cpu" else 20)
        )
        missing, done = missing[order], 0
        try:
            for block in np.split(order, np.flatnonzero(np.diff(blocks)) + 1) if len(order) else ():
                yield Phase(name=f"Embedding texts: {done:,} of {len(missing):,}", share=done / len(missing))
                vectors[missing[done : done + len(block)]] = self.embed(waiting.take(to_arrow(block)))
                done += len(block)
        finally:
            if saved and done:  # A stopped run's work serves the next one too.
                saved.add(hashes[missing[:done]], vectors[missing[:done]])
        return vectors[distinct_of]

    def _forward(self, ids: Tensor, lengths: Tensor | None) -> Tensor:
        states = run_encoder(self._network, ids, lengths).last_hidden_state.transpose(0, 1)
        return functional.normalize(
            states[0] if self._encoder.pools_first_token else self._mean(states, lengths)
        )

    def _identity(self) -> str:
        """Changes with anything that could change a vector."""
        chosen = self._settings.model_dump(include={"max_tokens", "strip_html", "strip_urls", "strip_emails"})
        digest = xxhash.xxh3_128(repr((chosen, self._encoder.pools_first_token)).encode())
        for name in ("config.json", "tokenizer.json"):
            digest.update(self._encoder.files[name])
        for weight in self._network.parameters():
            digest.update(weight.detach().cpu().contiguous().numpy().data)
        return digest.hexdigest()
