"""From the states of a text to one vector, with padding left out.

Throughout the networks, states are (time, row, feature), and `lengths` is None when no row is padded.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

_NEVER_CHOSEN = -1e30


def real_positions(time: int, lengths: Tensor) -> Tensor:
    """A (time, row, 1) mask that is False on padding."""
    return (torch.arange(time, device=lengths.device)[:, None] < lengths)[:, :, None]


class Pooling(nn.Module):
    def __init__(self, kind: str, width: int) -> None:
        super().__init__()
        self.kind = kind
        self.width = width * (2 if kind == "mixed" else 1)
        self.attends = kind in ("attention", "mixed")
        if self.attends:
            self.score = nn.Sequential(nn.Linear(width, 64), nn.Tanh(), nn.Linear(64, 1, bias=False))

    def forward(self, states: Tensor, lengths: Tensor | None) -> Tensor:
        if self.kind == "last":
            if lengths is None:
                return states[-1]
            return states.gather(0, (lengths - 1)[None, :, None].expand(1, *states.shape[1:]))[0]
        if self.kind == "mean":
            if lengths is None:
                return states.mean(0)
            return (states * real_positions(len(states), lengths).to(states.dtype)).sum(0) / lengths[:, None]
        if self.kind == "max":
            return _largest(_without_padding(states, lengths))
        attended = (states * self.attention(states, lengths)).sum(0)
        if self.kind == "attention":
            return attended
        return torch.cat([attended, _largest(_without_padding(states, lengths))], dim=1)

    def attention(self, states: Tensor, lengths: Tensor | None) -> Tensor:
        return _without_padding(self.score(states), lengths).softmax(0)


def _largest(states: Tensor) -> Tensor:
    if not states.requires_grad:
        return states.amax(0)
    # Pooling a channels-last image finds where each maximum is twice as fast as `max` does.
    return functional.max_pool2d(states[None].permute(0, 3, 1, 2), (len(states), 1)).flatten(0, 2).T


def _without_padding(values: Tensor, lengths: Tensor | None) -> Tensor:
    if lengths is None:
        return values
    # Adding is cheaper than masked_fill, above all in the backward pass.
    return values + (~real_positions(len(values), lengths)).to(values.dtype) * _NEVER_CHOSEN
