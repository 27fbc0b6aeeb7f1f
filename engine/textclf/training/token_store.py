"""Tokenised rows, kept where the network is, and padded a shard at a time."""

import numpy as np
import torch
from torch import Tensor

from textclf.data.arrays import Indices
from textclf.text.ragged import Ragged
from textclf.training.batching import Span

RESIDENT_SHARE = 0.25  # Data that would take more of a GPU's free memory than this is streamed to it.


class TokenStore:
    def __init__(self, ids: Ragged, device: torch.device) -> None:
        self.lengths = ids.lengths
        self.device = device
        fits = (
            device.type != "cuda" or ids.values.nbytes < torch.cuda.mem_get_info(device)[0] * RESIDENT_SHARE
        )
        self.home = device if fits else torch.device("cpu")
        self._ids = torch.from_numpy(ids.values).to(self.home)
        # For each row: where it starts, where it ends and its length.
        extents = np.stack([ids.offsets[:-1], ids.offsets[1:] - 1, ids.lengths])
        self._extents = torch.from_numpy(extents).to(self.home)
        self._times = torch.arange(2 * int(ids.lengths.max(initial=0)) + 16, device=self.home)[:, None]

    def extents(self, order: Indices) -> Tensor:
        """The rows in an order that spans will refer to."""
        return self._extents[:, torch.from_numpy(order).to(self.home)]

    def padded(self, extents: Tensor, span: Span) -> tuple[Tensor, Tensor | None]:
        """Ids as (time, row), and lengths if any row is padded. Padding repeats a row's last id."""
        first, last, lengths = extents[:, span.start : span.stop]
        positions = first + self._times[: span.width]
        if not span.padded:
            return self.deliver(self._ids[positions]), None
        return self.deliver(self._ids[positions.minimum(last)]), self.deliver(lengths)

    def deliver(self, tensor: Tensor) -> Tensor:
        if self.home == self.device:
            return tensor
        return tensor.pin_memory().to(self.device, non_blocking=True)
