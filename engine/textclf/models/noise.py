"""Dropout whose randomness belongs to one shard of one step."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

_LEVELS = 2**16


class Noise:
    """On the CPU, masks follow from the key alone: threads and other users of torch cannot change them."""

    def __init__(self, *key: int) -> None:
        self._key = key  # None given means no dropout, as in prediction.

    def dropout(self, values: Tensor, rate: float) -> Tensor:
        if not (rate and self._key):
            return values
        return values * self._kept(values, rate).to(values.dtype).mul_(1 / (1 - rate))

    def replace(self, ids: Tensor, rate: float, substitute: int) -> Tensor:
        if not (rate and self._key):
            return ids
        return torch.where(self._kept(ids, rate), ids, substitute)

    @cached_property
    def _bits(self) -> np.random.SFC64:
        return np.random.SFC64(self._key)

    def _kept(self, like: Tensor, rate: float) -> Tensor:
        if not like.is_cpu:
            return torch.rand(like.shape, device=like.device) >= rate
        # Four draws from each 64 random bits: several times as fast as torch's own CPU dropout.
        draws = self._bits.random_raw((like.numel() + 3) // 4).view(np.uint16)[: like.numel()]
        return torch.from_numpy(draws >= int(rate * _LEVELS)).view(like.shape)


NO_NOISE = Noise()
