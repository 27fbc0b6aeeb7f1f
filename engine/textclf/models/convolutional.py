"""One-dimensional convolutions of several widths, side by side.

Each window is centred on its token and sees zeros past the ends of the text, so a text shorter than a kernel
needs no special case, and padding, once zeroed, is the same as no padding.

The (time, row, feature) states are read in place as one channels-last image, with kernels one row wide. That
is twice as fast as `Conv1d`, which has to transpose them both ways.
"""

import torch
from torch import Tensor, nn

from textclf.models.noise import Noise
from textclf.models.pooling import Pooling, real_positions
from textclf.settings import Settings


class Convolutions(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        width = settings.hidden_size * len(settings.kernel_sizes)
        self.stride = settings.stride
        self.layer_dropout = settings.layer_dropout
        inputs = [settings.embedding_size] + [width] * (settings.layers - 1)
        self.layers = nn.ModuleList(
            nn.ModuleList(_Window(size, settings, kernel) for kernel in settings.kernel_sizes)
            for size in inputs
        )
        self.pooling = Pooling(settings.pooling, width)

    def forward(self, states: Tensor, lengths: Tensor | None, noise: Noise) -> Tensor:
        for depth, layer in enumerate(self.layers):
            if depth:
                states = noise.dropout(states, self.layer_dropout)
            if lengths is not None:
                states = states * real_positions(len(states), lengths).to(states.dtype)
                lengths = (lengths + self.stride - 1) // self.stride
            image = states[None].permute(0, 3, 1, 2)
            outputs = [window(image) for window in layer.children()]
            states = (torch.cat(outputs, dim=2) if len(outputs) > 1 else outputs[0]).relu()
        pooled: Tensor = self.pooling(states, lengths)
        return pooled


class _Window(nn.Conv2d):
    def __init__(self, inputs: int, settings: Settings, kernel: int) -> None:
        super().__init__(inputs, settings.hidden_size, (kernel, 1), (settings.stride, 1), (kernel // 2, 0))

    def forward(self, input: Tensor) -> Tensor:
        states = super().forward(input).squeeze(0).permute(1, 2, 0)
        windows = (input.shape[2] + self.stride[0] - 1) // self.stride[0]
        return states if len(states) == windows else states[:windows]  # An even kernel gives one too many.
