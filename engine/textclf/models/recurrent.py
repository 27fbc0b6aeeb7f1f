"""LSTMs, in one direction or both.

Each direction is its own LSTM over right-padded rows, and the backward one gets each row reversed within its
length. Padding then only ever follows the text, so it cannot reach an answer, and no packing is needed:
packed sequences run at half the speed on the CPU and cannot be captured in a CUDA graph.
"""

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn

from textclf.models.noise import Noise
from textclf.models.pooling import Pooling
from textclf.settings import Settings


class ForwardLSTM(nn.Module):
    directions = 1

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        width = settings.hidden_size * self.directions
        self.layer_dropout = settings.layer_dropout
        inputs = [settings.embedding_size] + [width] * (settings.layers - 1)
        self.layers = nn.ModuleList(
            nn.ModuleList(nn.LSTM(size, settings.hidden_size) for _ in range(self.directions))
            for size in inputs
        )
        self.pooling = Pooling(settings.pooling, width)

    def forward(self, states: Tensor, lengths: Tensor | None, noise: Noise) -> Tensor:
        order = _reversed_order(states, lengths) if self.directions == 2 else None
        for depth, layer in enumerate(self.layers):
            forward, *backward = layer.children()
            if depth:
                states = noise.dropout(states, self.layer_dropout)
            outputs = _run(forward, states)
            if order is not None:
                backward_outputs = _run(backward[0], _reverse(states, order))
                # Left reversed, a row's last state holds the final state of both directions.
                if depth + 1 < len(self.layers) or self.pooling.attends:
                    backward_outputs = _reverse(backward_outputs, order)
                outputs = torch.cat([outputs, backward_outputs], dim=2)
            states = outputs
        pooled: Tensor = self.pooling(states, lengths)
        return pooled


class BidirectionalLSTM(ForwardLSTM):
    directions = 2


def _run(lstm: nn.Module, states: Tensor) -> Tensor:
    # Under autocast, cuDNN's LSTM may run in float16 whatever was asked, and lose small gradients.
    with torch.autocast("cuda", enabled=False) if states.is_cuda else nullcontext():
        outputs: Tensor = lstm(states.float() if states.is_cuda else states)[0]
    return outputs


def _reversed_order(states: Tensor, lengths: Tensor | None) -> Tensor:
    """For each (time, row) position, flattened, the position that it swaps with. Padding stays put."""
    time, rows, _ = states.shape
    times = torch.arange(time, device=states.device)[:, None]
    mirrored = (
        time - 1 - times if lengths is None else torch.where(times < lengths, lengths - 1 - times, times)
    )
    return torch.flatten(mirrored * rows + torch.arange(rows, device=states.device))


def _reverse(states: Tensor, order: Tensor) -> Tensor:
    swapped: Tensor = _Reverse.apply(states, order)  # type: ignore[no-untyped-call]
    return swapped


class _Reverse(torch.autograd.Function):
    """A swap is its own inverse, so its gradient is the same row copy and needs no scatter."""

    @staticmethod
    def forward(context: Any, states: Tensor, order: Tensor) -> Tensor:
        context.order = order
        return states.flatten(0, 1).index_select(0, order).view(states.shape)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient.flatten(0, 1).index_select(0, context.order).view(gradient.shape), None
