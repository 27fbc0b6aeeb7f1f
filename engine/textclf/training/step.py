"""One training step. Nothing in it reads a value back from the device."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from textclf.models.noise import Noise
from textclf.models.trainable import Features, Trainable
from textclf.training.batching import Span
from textclf.training.crew import Crew
from textclf.training.criterion import Criterion
from textclf.training.optimiser import Gradients, Optimiser
from textclf.training.token_store import TokenStore


class Rows(NamedTuple):
    """Rows in the order that spans refer to."""

    extents: Tensor
    targets: Tensor


@dataclass
class Stepper:
    network: Trainable
    store: TokenStore
    criterion: Criterion
    crew: Crew
    bfloat16: bool

    def __post_init__(self) -> None:
        self._settings = self.network.settings
        self._body, self._head = self.network.body_weights(), self.network.head_weights()
        self.optimiser = Optimiser(self._settings, self._body + self._head, self.network.table)

    def __call__(self, rows: Rows, spans: Sequence[Span], step: int, rate_factor: float | Tensor) -> Tensor:
        """Learn from one batch, given as shards with the last rows first. Returns its logits in row order."""
        logits, gradients = self.gradients(rows, spans, step, spans[0].stop - spans[-1].start)
        self.optimiser.step(gradients, rate_factor)
        return logits

    def gradients(
        self, rows: Rows, spans: Sequence[Span], step: int, batch_rows: int
    ) -> tuple[Tensor, Gradients]:
        shards = [(span, Noise(self._settings.seed, step, span.start)) for span in spans]
        share = 1 / batch_rows
        if len(spans) > 1 and self._settings.head_size and self.store.device.type == "cpu":
            logits, parts = self._with_joint_head(rows, shards, share)
        else:
            results = self.crew.map(partial(self._whole_shard, rows, share), shards)
            logits = results[0][0] if len(results) == 1 else torch.cat([each for each, _ in results[::-1]])
            parts = [gradients for _, gradients in results]
        dense = parts[0].dense
        for part in parts[1:]:
            dense[: len(part.dense)] = torch._foreach_add(dense[: len(part.dense)], part.dense)
        return logits, Gradients(dense, [pair for part in parts for pair in part.used])

    def _whole_shard(self, rows: Rows, share: float, shard: tuple[Span, Noise]) -> tuple[Tensor, Gradients]:
        span, noise = shard
        encoded = self._encode(rows, shard)
        logits = self.network.head(encoded.values, noise)
        loss = self.criterion(logits, self.store.deliver(rows.targets[span.start : span.stop]))
        return logits.detach(), self._backward(
            encoded, loss if share == 1 else loss * share, None, self._head
        )

    def _with_joint_head(
        self, rows: Rows, shards: list[tuple[Span, Noise]], share: float
    ) -> tuple[Tensor, list[Gradients]]:
        """Batch norm has to see the whole batch, so the shards meet at the head."""
        encoded = self.crew.map(partial(self._encode, rows), shards)
        features = [each.values.detach().requires_grad_() for each in encoded]
        logits = self.network.head(torch.cat(features[::-1]), shards[0][1])
        loss = self.criterion(logits, rows.targets[shards[-1][0].start : shards[0][0].stop]) * share
        gradients = list(torch.autograd.grad(loss, features + self._head))
        parts = self.crew.map(
            lambda pair: self._backward(pair[0], pair[0].values, pair[1], []),
            list(zip(encoded, gradients, strict=False)),
        )
        parts[0].dense.extend(gradients[len(features) :])
        return logits.detach(), parts

    def _encode(self, rows: Rows, shard: tuple[Span, Noise]) -> Features:
        span, noise = shard
        with self._precision():
            features = self.network.encode(*self.store.padded(rows.extents, span), noise)
        return features._replace(values=features.values.float())

    def _backward(
        self, encoded: Features, output: Tensor, slope: Tensor | None, head: list[Tensor]
    ) -> Gradients:
        if encoded.ids is None or encoded.vectors is None:
            # Some encoders carry weights that their output does not depend on.
            return Gradients(
                list(torch.autograd.grad(output, self._body + head, slope, materialize_grads=True)), []
            )
        *dense, by_token = torch.autograd.grad(output, [*self._body, *head, encoded.vectors], slope)
        return Gradients(dense, [(encoded.ids.flatten().long(), by_token.flatten(0, 1))])

    def _precision(self) -> AbstractContextManager[Any]:
        if not self.bfloat16:
            return nullcontext()
        return torch.autocast(self.store.device.type, torch.bfloat16, cache_enabled=False)
