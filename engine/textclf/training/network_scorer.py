"""Loading a network over words from its checkpoint."""

import numpy as np
import torch
from safetensors.numpy import load

from textclf.models.network import Network
from textclf.sessions.checkpoint import Assets, Checkpoint
from textclf.text.pipeline import TextPipeline
from textclf.training.scoring import TorchScorer

PIPELINE_FILE = "text.json"
VECTORS_FILE = "vectors.safetensors"  # The embedding rows that training never changes.


class NetworkScorer(TorchScorer):
    def __init__(self, checkpoint: Checkpoint, assets: Assets, device: str, threads: int) -> None:
        card, weights = checkpoint.card, dict(checkpoint.weights)
        if card.settings.vectors:
            tables = [weights["embedding"], load(assets[VECTORS_FILE])["vectors"]]
            weights["embedding"] = np.concatenate(tables, dtype=np.float32)
        with torch.device("meta"):  # Drawing initial weights would disturb a run in another thread.
            embedding = torch.empty(weights["embedding"].shape)
            network = Network(card.settings, embedding, 0, card.decision.problem.outputs)
        network.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()}, assign=True)
        super().__init__(network, TextPipeline.model_validate_json(assets[PIPELINE_FILE]), device, threads)
