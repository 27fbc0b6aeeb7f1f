"""Running a network over many rows, in batches of like length."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from textclf.analysis.problem import Floats
from textclf.data.arrays import Mask, Strings
from textclf.models.trainable import Trainable
from textclf.text.pipeline import Encoded
from textclf.training.batching import Span, scoring_spans
from textclf.training.cpu import keep_freed_memory
from textclf.training.crew import Crew, crew_for
from textclf.training.devices import arithmetic_on, choose_device
from textclf.training.token_store import TokenStore

CPU_BATCH_TOKENS = 2048
GPU_BATCH_TOKENS = 32_768


def score_rows(
    forward: Callable[[Tensor, Tensor | None], Tensor], width: int, store: TokenStore, crew: Crew
) -> NDArray[np.float32]:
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


class TorchScorer:
    def __init__(
        self, network: Trainable, encode: Callable[[Strings], Encoded], device: str, threads: int
    ) -> None:
        keep_freed_memory()
        self._device, self._threads, self._encode = choose_device(device), threads, encode
        self._network = network.to(self._device).eval()

    def logits(self, texts: Strings) -> tuple[Floats, Mask]:
        encoded, network = self._encode(texts), self._network
        with crew_for(self._device, self._threads) as crew:
            logits = score_rows(network, network.outputs, TokenStore(encoded.ids, self._device), crew)
        return logits, encoded.understood
