"""The update: fused over the dense weights, and row by row over the embedding.

torch's functional optimisers are used because building its optimiser classes imports the compiler, which
takes seconds.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from textclf.settings import Settings

BETAS = (0.9, 0.999)
EPSILON = 1e-8


class Gradients(NamedTuple):
    dense: list[Tensor]
    used: list[tuple[Tensor, Tensor]]  # Token ids, with the gradient of each token's vector.


def rate_factor(settings: Settings, step: int, total_steps: int) -> float:
    """The share of the peak learning rate at a step, counted from 0."""
    warmup_steps = math.ceil(settings.warmup * total_steps)
    if step < warmup_steps:
        return (step + 1) / warmup_steps
    done = (step - warmup_steps) / (total_steps - warmup_steps)
    return {"constant": 1.0, "linear": 1 - done, "cosine": (1 + math.cos(math.pi * done)) / 2}[
        settings.schedule
    ]


class Optimiser:
    def __init__(self, settings: Settings, weights: Sequence[Tensor], embedding: Tensor | None) -> None:
        """`embedding` is the part of the table that training can change, if any."""
        self._settings = settings
        self.weights = [weight.detach() for weight in weights]
        self._embedding = embedding
        self._lazy_adam = settings.optimizer != "sgd" and not settings.embedding_rate
        device = self.weights[0].device
        moments = self.weights if settings.optimizer != "sgd" else []
        self._means = [torch.zeros_like(weight) for weight in moments]
        self._squares = [torch.zeros_like(weight) for weight in moments]
        self._steps = [torch.zeros((), device=device) for _ in moments]
        if embedding is not None:
            self._summed = torch.zeros_like(embedding)
            self._row_means = torch.zeros_like(embedding) if self._lazy_adam else torch.empty(0)
            self._row_squares = torch.zeros_like(embedding if self._lazy_adam else embedding[:, :1])

    def state(self) -> dict[str, Tensor]:
        lists = {"mean": self._means, "square": self._squares, "step": self._steps}
        if self._embedding is not None:
            lists["rows"] = [self._row_means, self._row_squares]
        return {
            f"{kind}.{index}": each for kind, tensors in lists.items() for index, each in enumerate(tensors)
        }

    def step(self, found: Gradients, factor: float | Tensor) -> None:
        """Dense gradients are never changed in place: an LSTM's two biases can share one."""
        settings = self._settings
        gradients, used = self._clipped(*found) if settings.clip else found
        rate = factor * settings.learning_rate
        if settings.optimizer == "sgd":
            self._step_sgd(gradients, rate)
        else:
            moments = (self._means, self._squares)
            self._adam(self.weights, gradients, moments, self._steps, rate, settings.weight_decay)
        if self._embedding is None:
            return
        if settings.embedding_rate:
            self._step_rows_adagrad(self._embedding, *self._rows(used), factor * settings.embedding_rate)
        elif self._lazy_adam:
            self._step_rows_adam(self._embedding, *self._rows(used), rate)
        else:
            for ids, gradient in used:
                self._embedding.index_add_(0, ids, gradient.mul_(-rate))

    def _step_sgd(self, gradients: list[Tensor], rate: float | Tensor) -> None:
        if self._settings.weight_decay:
            gradients = list(torch._foreach_add(gradients, self.weights, alpha=self._settings.weight_decay))
        if isinstance(rate, Tensor):
            torch._foreach_sub_(self.weights, torch._foreach_mul(gradients, rate))
        else:
            torch._foreach_sub_(self.weights, gradients, alpha=rate)

    def _adam(
        self,
        values: list[Tensor],
        gradients: list[Tensor],
        moments: tuple[list[Tensor], list[Tensor]],
        steps: list[Tensor],
        rate: float | Tensor,
        weight_decay: float = 0,
    ) -> None:
        adam(
            values,
            [gradient.contiguous() for gradient in gradients],  # The fused kernel ignores strides.
            *moments,
            [],
            steps,
            fused=True,
            decoupled_weight_decay=self._settings.optimizer == "adamw",
            amsgrad=False,
            beta1=BETAS[0],
            beta2=BETAS[1],
            lr=rate,
            weight_decay=weight_decay,
            eps=EPSILON,
            maximize=False,
        )

    def _rows(self, used: Sequence[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
        """The rows that were used, with each one's whole gradient.

        Off the CPU a row may be listed many times, since finding the distinct ones would wait for the device.
        Every copy then computes and writes the same new value.
        """
        for ids, gradient in used:
            self._summed.index_add_(0, ids, gradient)
        rows = torch.cat([ids for ids, _ in used])
        if rows.is_cpu:
            rows = _distinct(rows)
        gradient = self._summed.index_select(0, rows)
        self._summed.index_fill_(0, rows, 0)
        return rows, gradient

    def _step_rows_adagrad(self, table: Tensor, rows: Tensor, gradient: Tensor, rate: float | Tensor) -> None:
        squares = self._row_squares.index_select(0, rows).add_(gradient.square().mean(1, keepdim=True))
        self._row_squares.index_copy_(0, rows, squares)
        sizes = squares.sqrt_().add_(EPSILON).reciprocal_().mul_(-rate)
        table.index_copy_(0, rows, table.index_select(0, rows).addcmul_(gradient, sizes))

    def _step_rows_adam(self, table: Tensor, rows: Tensor, gradient: Tensor, rate: float | Tensor) -> None:
        """Lazy Adam: a row's moments and value move only in the steps that use it."""
        state = (table, self._row_means, self._row_squares)
        values, means, squares = parts = [whole.index_select(0, rows) for whole in state]
        self._adam([values], [gradient], ([means], [squares]), [self._steps[0] - 1], rate)
        for whole, part in zip(state, parts, strict=True):
            whole.index_copy_(0, rows, part)

    def _clipped(self, gradients: list[Tensor], used: list[tuple[Tensor, Tensor]]) -> Gradients:
        squared = torch.stack(torch._foreach_norm(gradients)).square().sum()
        if self._embedding is not None:
            for ids, gradient in used:
                self._summed.index_add_(0, ids, gradient)
            # Over a row's tokens, the products with the row's whole gradient add up to its square.
            squared += sum((self._summed.index_select(0, ids) * gradient).sum() for ids, gradient in used)
            for ids, _ in used:
                self._summed.index_fill_(0, ids, 0)
        scale = (self._settings.clip / (squared.sqrt() + EPSILON)).clamp(max=1)
        return Gradients(
            list(torch._foreach_mul(gradients, scale)), [(ids, each * scale) for ids, each in used]
        )


def _distinct(rows: Tensor) -> Tensor:
    """NumPy's vectorised sort makes this several times as fast as torch.unique."""
    ordered = np.sort(rows.numpy())
    return torch.from_numpy(ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])])
