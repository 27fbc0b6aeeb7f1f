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
from textclf.models.pooling import Pooling, real_positions
from textclf.models.trainable import Features, Forward, Trainable
from textclf.settings import Settings

_noise: ContextVar[Noise] = ContextVar("noise", default=NO_NOISE)


class Transformer(Trainable):
    def __init__(self, settings: Settings, classifier: Any) -> None:
        super().__init__(settings, classifier.config.num_labels)
        self.body, self.width = classifier.eval(), classifier.config.hidden_size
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
        return Features(run_encoder(self.body, ids, lengths).logits)

    def embed(self, ids: Tensor, lengths: Tensor | None) -> Tensor:
        states = run_encoder(self.body.base_model, ids, lengths).last_hidden_state
        return Pooling("mean", self.width).forward(states.transpose(0, 1), lengths)

    def attending(self) -> Forward | None:
        """That of the last layer, from the tokens that the head reads, averaged over the attention heads."""
        twin: Any = self.twin().body
        twin.set_attn_implementation("eager")  # Fused attention never forms the weights.
        reads_all = getattr(twin.config, "classifier_pooling", None) == "mean"

        def attention(ids: Tensor, lengths: Tensor | None) -> Tensor:
            layers = run_encoder(twin.base_model, ids, lengths, output_attentions=True).attentions
            if not layers or layers[-1].shape[2:] != (len(ids), len(ids)):  # Not from token to token.
                return torch.zeros_like(ids.T, dtype=torch.float32)
            by_reader: Tensor = layers[-1].mean(1).transpose(0, 1)
            return Pooling("mean", len(ids)).forward(by_reader, lengths) if reads_all else by_reader[0]

        return attention


def run_encoder(encoder: Any, ids: Tensor, lengths: Tensor | None, **options: bool) -> Any:
    return encoder(input_ids=ids.T.long(), attention_mask=attention_mask(ids, lengths), **options)


def attention_mask(ids: Tensor, lengths: Tensor | None) -> Tensor | None:
    return None if lengths is None else real_positions(len(ids), lengths)[:, :, 0].T.to(torch.int64)


class _ShardDropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return _noise.get().dropout(input, self.p)
