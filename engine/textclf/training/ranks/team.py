"""The ranks of one run, and the little that they say to each other."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

import torch
from torch import Tensor, distributed

from textclf.errors import TrainingError
from textclf.settings import Settings
from textclf.training.cpu import usable_cores
from textclf.training.devices import choose_device
from textclf.training.ranks import lost_rank

STEP_TIMEOUT = timedelta(minutes=10)  # For a rank that hangs. One that dies is noticed at once.
ORDER_TIMEOUT = timedelta(days=20)  # The others wait for rank 0 through any pause.


class DismissedError(Exception):
    """Rank 0 has no more steps for this rank."""


class Team:
    def __init__(self, rendezvous: str = "env://") -> None:
        self.rank, self.size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
        self._local_rank = int(os.environ.get("LOCAL_RANK", self.rank))
        self._local_size = int(os.environ.get("LOCAL_WORLD_SIZE", self.size))
        self._in_step = False
        self._gradients: Any = None
        with _contact():
            distributed.init_process_group("gloo", rendezvous, STEP_TIMEOUT, self.size, self.rank)
            self._orders = distributed.new_group(timeout=ORDER_TIMEOUT, backend="gloo")

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def own_settings(self, settings: Settings) -> Settings:
        """With this rank's device, and its share of the machine's cores."""
        device, devices, threads = settings.device, settings.devices, settings.threads
        if devices:
            device = devices[self._local_rank % len(devices)]
        elif choose_device(device).type == "cuda":
            device = f"cuda:{self._local_rank}"
        elif device == "auto":
            device = "cpu"
        threads = threads or max(usable_cores() // self._local_size, 1)
        return settings.model_copy(update={"device": device, "threads": threads})

    def share(self, value: Any = None) -> Any:
        """Rank 0's value, on every rank."""
        self._order(1)
        values = [value]
        with _contact():
            distributed.broadcast_object_list(values, 0, self._orders)
        return values[0]

    def begin_step(self) -> None:
        self._order(1)
        self._in_step = True

    def add_up(self, values: Tensor) -> None:
        """The one exchange of a step."""
        with _contact():
            if self._gradients is None:
                self._gradients = distributed.new_group(
                    timeout=STEP_TIMEOUT, backend="nccl" if values.is_cuda else "gloo"
                )
            distributed.all_reduce(values, group=self._gradients)
        self._in_step = False

    def disband(self) -> None:
        """Rank 0 lets the others go. In mid-step they learn of it from its exit."""
        if not self._in_step and distributed.is_initialized():
            with suppress(TrainingError):
                self._order(0)
            distributed.destroy_process_group()

    def _order(self, go_on: int) -> None:
        order = torch.tensor([go_on])
        with _contact():
            sending = distributed.broadcast(order, 0, self._orders, async_op=True)
            sending.wait(STEP_TIMEOUT if self.leads else ORDER_TIMEOUT)
        if not (order.item() or self.leads):
            raise DismissedError


@contextmanager
def _contact() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise lost_rank("another process of this run has died or stopped answering") from error
