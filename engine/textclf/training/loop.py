"""The PyTorch loop. Batches, rates and dropout all follow from the seed and the number of the step."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil
from time import perf_counter

import torch
from torch import Tensor

from textclf.data.arrays import Indices
from textclf.errors import TrainingError
from textclf.sessions.events import Notice, Progress
from textclf.training.batching import BatchOrder, Sharding
from textclf.training.devices import gpu_load
from textclf.training.graphs import GraphedStepper
from textclf.training.learner import Job, require_finite
from textclf.training.optimiser import rate_factor
from textclf.training.ranks.step import SharedStepper
from textclf.training.step import Rows, Stepper

REPORT_SECONDS = (0.2, 4.0)  # Reports grow rarer as a run goes on, which keeps a long run's log small.
SHARD_MULTIPLICATIONS = 12_000_000  # The least work for which another CPU shard is worth its overhead.
GPU_SHARD_TOKENS = 50_000


class Loop:
    def __init__(self, stepper: Stepper, job: Job) -> None:
        targets = job.train_targets
        self._stepper, self._problem, self._targets = stepper, job.problem, targets
        self._settings = settings = stepper.network.settings
        self._store = stepper.store
        self._order = BatchOrder(
            self._store.lengths, targets, settings.batch_size, settings.seed, settings.head_size > 0
        )
        self._steps_per_epoch = ceil(len(targets) / settings.batch_size)
        on_cpu = self._store.device.type == "cpu"
        body_weights = sum(weight.numel() for weight in stepper.network.body_weights())
        worthwhile_tokens = max(SHARD_MULTIPLICATIONS // body_weights, 64) if on_cpu else GPU_SHARD_TOKENS
        self._sharding = Sharding(stepper.crew.size, worthwhile_tokens, most_rows=settings.batch_size)
        graphed = settings.cuda_graphs and self._store.home.type == "cuda" and not job.team
        self._alone = GraphedStepper(stepper) if graphed else stepper
        self._seconds = 0.0
        self._shared = SharedStepper(stepper, job.team) if job.team else None
        self._reports = not job.team or job.team.leads
        self._step = job.resumption.step if job.resumption else 0
        self._schedule_start = job.resumption.schedule_start if job.resumption else 0

    def run(self) -> Iterator[Progress | Notice]:
        for epoch in range(self._step // self._steps_per_epoch, self._settings.epochs):
            yield from self._run_epoch(epoch)

    def _run_epoch(self, epoch: int) -> Iterator[Progress | Notice]:
        began, size = perf_counter(), self._settings.batch_size
        order = self._order.for_epoch(epoch)
        lengths = self._store.lengths[order]
        targets = self._stepper.criterion.targets[torch.from_numpy(order)].to(self._store.home)
        rows = Rows(self._store.extents(order), targets)
        start = reported = self._step % self._steps_per_epoch * size
        logits: list[Tensor] = []
        while start < len(order):
            stop = min(start + size, len(order))
            first, last = self._schedule_start, self._settings.epochs * self._steps_per_epoch
            factor = rate_factor(self._settings, self._step - first, last - first)
            try:
                logits.append(self._take_step(rows, lengths, range(start, stop), factor))
            except torch.OutOfMemoryError:
                yield self._halve_shards()
                continue
            start, self._step = stop, self._step + 1
            interval = min(max(self._seconds / 1000, REPORT_SECONDS[0]), REPORT_SECONDS[1])
            if stop == len(order) or perf_counter() - began > interval:
                if self._reports:
                    yield self._report(logits, order[reported:stop], began, factor)
                began, reported, logits = perf_counter(), stop, []

    def _take_step(self, rows: Rows, lengths: Indices, batch: range, factor: float) -> Tensor:
        if self._shared:
            return self._shared(rows, lengths, batch, self._sharding.cut, self._step, factor)
        return self._alone(rows, self._sharding.cut(lengths, batch.start, batch.stop), self._step, factor)

    def _report(self, parts: list[Tensor], rows: Indices, began: float, factor: float) -> Progress:
        logits = torch.cat(parts).cpu().numpy()  # The loop's only wait for the device.
        require_finite(logits, self._step)
        seconds = perf_counter() - began
        self._seconds += seconds
        return Progress(
            step=self._step,
            rows=len(rows),
            seconds=seconds,
            loss=self._problem.loss(logits, self._targets[rows]),
            accuracy=self._problem.accuracy(logits, self._targets[rows]),
            learning_rate=factor * self._settings.learning_rate,
            gpu=gpu_load(self._store.device),
        )

    def _halve_shards(self) -> Notice:
        """The batch stays whole for the optimiser: its shards run in turn and their gradients add up."""
        if self._sharding.most_rows == 1:
            raise TrainingError(
                "Out of memory",
                "one row does not fit on the device",
                "Lower max_tokens or use a smaller model.",
            )
        self._sharding = replace(self._sharding, most_rows=ceil(self._sharding.most_rows / 2))
        self._alone = self._stepper
        return Notice(
            text=f"Out of memory: now {self._sharding.most_rows} rows at a time, accumulating gradients."
        )
