"""Scoring texts with a network over words, during training and from a checkpoint."""

import numpy as np
import torch
from safetensors.numpy import load

from textclf.analysis.problem import Floats
from textclf.data.arrays import Mask, Strings
from textclf.models.network import Network
from textclf.sessions.checkpoint import Assets, Checkpoint
from textclf.text.pipeline import TextPipeline
from textclf.training.batching import Span, scoring_spans
from textclf.training.cpu import keep_freed_memory
from textclf.training.crew import Crew, crew_for
from textclf.training.devices import arithmetic_on, choose_device
from textclf.training.token_store import TokenStore

PIPELINE_FILE = "text.json"
VECTORS_FILE = "vectors.safetensors"  # The embedding rows that training never changes.
CPU_BATCH_TOKENS = 4096
GPU_BATCH_TOKENS = 65_536


class NetworkScorer:
    def __init__(self, checkpoint: Checkpoint, assets: Assets, device: str, threads: int) -> None:
        keep_freed_memory()
        self._device, self._threads = choose_device(device), threads
        self._pipeline = TextPipeline.model_validate_json(assets[PIPELINE_FILE])
        weights = dict(checkpoint.weights)
        if checkpoint.card.settings.vectors:
            tables = [weights["embedding"], load(assets[VECTORS_FILE])["vectors"]]
            weights["embedding"] = np.concatenate(tables, dtype=np.float32)
        card = checkpoint.card
        with torch.device("meta"):  # Drawing initial weights would disturb a run in another thread.
            self._network = Network(
                card.settings, torch.empty(weights["embedding"].shape), card.decision.problem.outputs
            )
        self._network.load_state_dict({name: torch.from_numpy(w) for name, w in weights.items()}, assign=True)
        self._network.to(self._device).eval()

    def logits(self, texts: Strings) -> tuple[Floats, Mask]:
        encoded = self._pipeline.encode(texts)
        with crew_for(self._device, self._threads) as crew:
            return network_logits(
                self._network, TokenStore(encoded.ids, self._device), crew
            ), encoded.understood


def network_logits(network: Network, store: TokenStore, crew: Crew) -> Floats:
    """Always in float32, so that validation, the test and later predictions give a text the same answer."""
    order = np.argsort(store.lengths, kind="stable")
    extents = store.extents(order)

    def score(span: Span) -> torch.Tensor:
        with torch.inference_mode():
            logits: torch.Tensor = network(*store.padded(extents, span))
        return logits

    most_tokens = CPU_BATCH_TOKENS if store.device.type == "cpu" else GPU_BATCH_TOKENS
    with arithmetic_on(store.device, tf32=False):
        parts = crew.map(score, list(scoring_spans(store.lengths[order], most_tokens)))
    logits = np.empty((len(order), network.output.out_features), np.float32)
    if parts:
        logits[order] = torch.cat(parts[::-1]).cpu().numpy()
    return logits
