"""Running a network over many rows, in batches of like length."""

from functools import cached_property
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from textclf.analysis.problem import Floats
from textclf.data.arrays import Mask, Strings
from textclf.models.trainable import Forward, Trainable
from textclf.text.pipeline import Encoded, Located
from textclf.text.ragged import Ragged
from textclf.training.batching import Span, scoring_spans
from textclf.training.cpu import keep_freed_memory
from textclf.training.crew import Crew, crew_for
from textclf.training.devices import arithmetic_on, choose_device
from textclf.training.learner import Sight
from textclf.training.token_store import TokenStore

CPU_BATCH_TOKENS = 2048
GPU_BATCH_TOKENS = 32_768


def score_rows(forward: Forward, width: int, store: TokenStore, crew: Crew) -> NDArray[np.float32]:
    """Always in float32, so that validation, the test and later predictions give a text the same answer."""
    order = np.argsort(store.lengths, kind="stable")
    extents = store.extents(order)

    def score(span: Span) -> Tensor:
        with torch.inference_mode():
            return forward(*store.padded(extents, span))

    most_tokens = CPU_BATCH_TOKENS if store.device.type == "cpu" else GPU_BATCH_TOKENS
    with arithmetic_on(store.device, tf32=False):
        parts = crew.map(score, list(scoring_spans(store.lengths[order], most_tokens)))
    outputs = np.empty((len(order), width), np.float32)
    if parts:
        outputs[order] = torch.cat(parts[::-1]).cpu().numpy()
    return outputs


class TokenReader(Protocol):
    def encode(self, texts: Strings) -> Encoded: ...

    def locate(self, texts: list[str]) -> Located: ...


class TorchScorer:
    def __init__(self, network: Trainable, reader: TokenReader, device: str, threads: int) -> None:
        keep_freed_memory()
        self._device, self._threads, self._reader = choose_device(device), threads, reader
        self._network = network.to(self._device).eval()

    def logits(self, texts: Strings) -> tuple[Floats, Mask]:
        encoded = self._reader.encode(texts)
        return self._run(self._network, self._network.outputs, encoded.ids), encoded.understood

    def embed(self, texts: Strings) -> Floats:
        return self._run(self._network.embed, self._network.width, self._reader.encode(texts).ids)

    def look(self, texts: list[str]) -> list[Sight]:
        located, attend = self._reader.locate(texts), self._attend
        if attend is None:
            return list(map(Sight, located.spans, located.full))
        longest = int(located.ids.lengths.max(initial=0))

        def padded(ids: Tensor, lengths: Tensor | None) -> Tensor:
            return functional.pad(attend(ids, lengths), (0, longest - len(ids)))

        rows = zip(located.spans, located.full, self._run(padded, longest, located.ids), strict=True)
        return [Sight(spans, cut, attention[: len(spans)]) for spans, cut, attention in rows]

    @cached_property
    def _attend(self) -> Forward | None:
        return self._network.attending()

    def _run(self, forward: Forward, width: int, ids: Ragged) -> Floats:
        with crew_for(self._device, self._threads) as crew:
            return score_rows(forward, width, TokenStore(ids, self._device), crew)
