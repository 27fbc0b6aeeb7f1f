"""One-dimensional convolutions of several widths, side by side.

Each window is centred on its token and sees zeros past the ends of the text, so a text shorter than a kernel
needs no special case, and padding, once zeroed, is the same as no padding.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from textclf.models.noise import Noise
from textclf.models.pooling import Pooling, real_positions
from textclf.settings import Settings


class Convolutions(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.width = settings.hidden_size * len(settings.kernel_sizes)
        self.stride = settings.stride
        self.layer_dropout = settings.layer_dropout
        inputs = [settings.embedding_size] + [self.width] * (settings.layers - 1)
        self.layers = nn.ModuleList(
            nn.ModuleList(_Window(size, settings.hidden_size, kernel) for kernel in settings.kernel_sizes)
            for size in inputs
        )
        self.pooling = Pooling(settings.pooling, self.width)

    def forward(self, states: Tensor, lengths: Tensor | None, noise: Noise) -> Tensor:
        for depth, layer in enumerate(self.layers):
            if depth:
                states = noise.dropout(states, self.layer_dropout)
            if lengths is not None:
                states = states * real_positions(len(states), lengths).to(states.dtype)
                lengths = (lengths + self.stride - 1) // self.stride
            outputs = [window(states, self.stride) for window in layer.children()]
            states = (torch.cat(outputs, dim=2) if len(outputs) > 1 else outputs[0]).relu()
        pooled: Tensor = self.pooling(states, lengths)
        return pooled


class _Window(nn.Conv1d):
    def __init__(self, inputs: int, filters: int, kernel: int) -> None:
        super().__init__(inputs, filters, kernel, padding=kernel // 2)

    def forward(self, states: Tensor, stride: int) -> Tensor:  # type: ignore[override]
        outputs = functional.conv1d(states.permute(1, 2, 0), self.weight, self.bias, stride, self.padding)
        # An even kernel gives one window too many.
        return outputs.permute(2, 0, 1)[: (len(states) + stride - 1) // stride]
