"""What every learner on the PyTorch loop shares, once it has a network and token ids."""

from collections.abc import Generator
from dataclasses import dataclass
from math import ceil

import torch
from torch import Tensor

from textclf.analysis.problem import Floats
from textclf.errors import TrainingError
from textclf.models.trainable import Trainable
from textclf.sessions.checkpoint import Assets, Weights
from textclf.sessions.events import Notice, Phase, Started
from textclf.text.ragged import Ragged
from textclf.training.cpu import keep_few_kernels, keep_freed_memory
from textclf.training.crew import crew_for
from textclf.training.criterion import Criterion
from textclf.training.devices import arithmetic_on, choose_device, describe_device, uses_bfloat16
from textclf.training.learner import Job, LearnerEvent
from textclf.training.loop import Loop
from textclf.training.scoring import score_rows
from textclf.training.step import Stepper
from textclf.training.token_store import TokenStore

LONG_TOKENS = 100
TINY_BODY_WEIGHTS = 25_000  # Casting to bfloat16 costs a smaller body more than it saves.


@dataclass(frozen=True)
class Prepared:
    network: Trainable  # On the CPU, and its settings have the adaptive ones decided.
    assets: Assets
    train_ids: Ragged
    validation_ids: Ragged
    vocabulary: int
    vector_coverage: float | None = None


class TorchLearner:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.device = choose_device(job.settings.device)

    def prepare(self) -> Generator[Phase | Notice, None, Prepared]:
        raise NotImplementedError

    def fit(self) -> Generator[LearnerEvent, None, None]:
        job, device = self.job, self.device
        bfloat16 = uses_bfloat16(device, job.settings.precision)
        keep_freed_memory()
        with crew_for(device, job.settings.threads) as self._crew, arithmetic_on(device, tf32=True):
            self._prepared = prepared = yield from self.prepare()
            network = prepared.network.to(device)
            settings = network.settings
            if device.type == "cpu" and prepared.train_ids.lengths.mean() > LONG_TOKENS:
                keep_few_kernels()
            if device.type != "cpu":  # Dropout there draws from the device's generator.
                torch.manual_seed(settings.seed + (job.team.rank if job.team else 0))
            body_size = sum(weight.numel() for weight in network.body_weights())
            bfloat16 &= settings.precision == "bfloat16" or body_size > TINY_BODY_WEIGHTS
            self._validation = TokenStore(prepared.validation_ids, device)
            criterion = Criterion(job.problem, job.train_targets, settings.class_weights, device)
            self._stepper = Stepper(
                network, TokenStore(prepared.train_ids, device), criterion, self._crew, bfloat16
            )
            if job.resumption:
                self._restore(job.resumption.tensors)
            ranks = f"{job.team.size} ranks, each like " if job.team else ""
            yield Started(
                settings=settings.model_dump(mode="json"),
                device=ranks + describe_device(device, self._crew.size, bfloat16),
                epochs=settings.epochs,
                steps_per_epoch=ceil(len(prepared.train_ids) / settings.batch_size),
                parameters=sum(tensor.numel() for tensor in network.learned_state().values()),
                vocabulary=prepared.vocabulary,
                vector_coverage=prepared.vector_coverage,
            )
            yield from Loop(self._stepper, job).run()

    def validation_logits(self) -> Floats:
        network = self._prepared.network.eval()
        logits = score_rows(network, network.outputs, self._validation, self._crew)
        network.train()
        return logits

    def assets(self) -> Assets:
        return self._prepared.assets

    def weights(self) -> Weights:
        return _on_host(self._prepared.network.learned_state())

    def state(self) -> Weights:
        tensors = self._live_state()
        if self.device.type != "cpu":
            tensors[f"random/{self.device.type}"] = torch.get_device_module(self.device).get_rng_state(
                self.device
            )
        return _on_host(tensors)

    def _restore(self, saved: Weights) -> None:
        for name, tensor in self._live_state().items():
            if name not in saved or saved[name].shape != tensor.shape:
                cause = "the last checkpoint does not fit the network, so its vectors or encoder have changed"
                raise TrainingError("Cannot resume", cause, "Put the old ones back, or train a new run.")
            tensor.detach().copy_(torch.from_numpy(saved[name]))
        random = saved.get(f"random/{self.device.type}")
        if random is not None and (not self.job.team or self.job.team.leads):
            torch.get_device_module(self.device).set_rng_state(torch.from_numpy(random), self.device)

    def _live_state(self) -> dict[str, Tensor]:
        parts = {
            "network": self._prepared.network.learned_state(),
            "optimiser": self._stepper.optimiser.state(),
        }
        return {
            f"{part}/{name}": tensor for part, tensors in parts.items() for name, tensor in tensors.items()
        }


def _on_host(tensors: dict[str, Tensor]) -> Weights:
    return {
        name: tensor.detach().to("cpu", copy=True).contiguous().numpy() for name, tensor in tensors.items()
    }
