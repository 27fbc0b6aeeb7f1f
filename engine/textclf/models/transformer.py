"""A Hugging Face encoder with its own classification head, so that it can go back to transformers as it is.

The encoder stays in evaluation mode, which switches off the dropout that it draws from torch's shared
generator, and its dropout layers are replaced by ones that draw from the shard's noise. Dropout inside fused
attention stays off, which is much faster on the CPU.
"""

from contextvars import ContextVar
from typing import Any, Self

import torch
from torch import Tensor, nn

from textclf.models.noise import NO_NOISE, Noise
from textclf.models.pooling import real_positions
from textclf.models.trainable import Features, Trainable
from textclf.settings import Settings

_noise: ContextVar[Noise] = ContextVar("noise", default=NO_NOISE)


class Transformer(Trainable):
    def __init__(self, settings: Settings, classifier: Any) -> None:
        super().__init__(settings, classifier.config.num_labels)
        self.body = classifier.eval()
        classifier.get_input_embeddings().requires_grad_(not settings.freeze_embeddings)
        for parent in list(classifier.modules()):
            for name, child in parent.named_children():
                if isinstance(child, nn.Dropout):
                    setattr(parent, name, _ShardDropout(child.p))

    def for_training_on(self, device: torch.device) -> Self:
        if device.type == "cpu":
            # The CPU's fused attention takes longer over its backward pass than all else together.
            self.body.set_attn_implementation("eager")  # type: ignore[operator]
        return self

    def train(self, mode: bool = True) -> Self:
        return self

    def learned_state(self) -> dict[str, Tensor]:
        return {name: weight for name, weight in self.body.named_parameters() if weight.requires_grad}

    def fixed_state(self) -> dict[str, Tensor]:
        learned = self.learned_state()
        return {name: tensor for name, tensor in self.body.state_dict().items() if name not in learned}

    def encode(self, ids: Tensor, lengths: Tensor | None, noise: Noise) -> Features:
        _noise.set(noise)
        return Features(self.body(input_ids=ids.T.long(), attention_mask=attention_mask(ids, lengths)).logits)


def attention_mask(ids: Tensor, lengths: Tensor | None) -> Tensor | None:
    return None if lengths is None else real_positions(len(ids), lengths)[:, :, 0].T.to(torch.int64)


class _ShardDropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return _noise.get().dropout(input, self.p)
