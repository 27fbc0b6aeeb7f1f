"""A fine-tuned encoder as transformers' own model."""

from typing import Any

import torch

from textclf.encoders.encoder import Encoder
from textclf.sessions.checkpoint import Checkpoint


def build_classifier(encoder: Encoder, checkpoint: Checkpoint) -> Any:
    encoder.weights |= {name: torch.from_numpy(weight) for name, weight in checkpoint.weights.items()}
    return encoder.build(checkpoint.card.decision.problem.outputs).eval()
