"""A step that several ranks share.

Each takes its part of the batch, and one all-reduce sums the gradients, as in DistributedDataParallel. That
wrapper is not used because it works through hooks on `backward`, which shards and row-wise embedding updates
go around. Token gradients and logits travel in the same message, each rank's in its own slot among zeros.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from textclf.data.arrays import Indices
from textclf.training.batching import Span
from textclf.training.optimiser import Gradients
from textclf.training.ranks.team import Team
from textclf.training.step import Rows, Stepper

Cut = Callable[[Indices, int, int], list[Span]]
_ID_BASE = 4096  # Ids travel as two float32 digits, which hold them exactly.


class SharedStepper:
    def __init__(self, stepper: Stepper, team: Team) -> None:
        self._stepper, self._team = stepper, team
        self._begun: int | None = None

    def __call__(
        self, rows: Rows, lengths: Indices, batch: range, cut: Cut, step: int, factor: float
    ) -> Tensor:
        stepper, team, network = self._stepper, self._team, self._stepper.network
        if self._begun != step:  # A step is tried again after running out of memory.
            team.begin_step()
            self._begun = step
        bounds = batch.start + len(batch) * np.arange(team.size + 1) // team.size
        slots = np.concatenate([[0], np.cumsum(np.diff(bounds) * lengths[bounds[1:] - 1])])
        weights, table = stepper.optimiser.weights, network.table
        width = 0 if table is None else table.shape[1] + 2
        sizes = [
            len(batch) * network.outputs,
            int(slots[-1]) * width,
            *(weight.numel() for weight in weights),
        ]
        message = torch.zeros(sum(sizes), device=stepper.store.device)
        logits, tokens, *dense = torch.split(message, sizes)
        logits, tokens = logits.view(len(batch), -1), tokens.view(int(slots[-1]), width)
        dense = [flat.view(weight.shape) for flat, weight in zip(dense, weights, strict=True)]
        start, stop = int(bounds[team.rank]), int(bounds[team.rank + 1])
        if stop > start:
            own_logits, own = stepper.gradients(rows, cut(lengths, start, stop), step, len(batch))
            logits[start - batch.start : stop - batch.start] = own_logits
            torch._foreach_copy_(dense, own.dense)
            if own.used:
                packed = torch.cat([_packed(ids, gradient) for ids, gradient in own.used])
                tokens[slots[team.rank] : slots[team.rank] + len(packed)] = packed
        team.add_up(message)
        used = (
            [(tokens[:, 0].long() * _ID_BASE + tokens[:, 1].long(), tokens[:, 2:].contiguous())]
            if width
            else []
        )
        stepper.optimiser.step(Gradients(dense, used), factor)
        return logits.clone()


def _packed(ids: Tensor, gradient: Tensor) -> Tensor:
    return torch.cat([torch.stack([ids // _ID_BASE, ids % _ID_BASE], dim=1).float(), gradient], dim=1)
