"""The loss for each task."""

import torch
from torch import Tensor
from torch.nn import functional

from textclf.analysis.problem import Problem, Targets


class Criterion:
    def __init__(self, problem: Problem, targets: Targets, class_weights: bool, device: torch.device) -> None:
        self._multiclass = problem.task == "multiclass"
        self.targets = torch.from_numpy(problem.output_targets(targets))  # In the form that calls expect.
        self._weights = None
        if class_weights:
            self._weights = torch.tensor(problem.class_weights(targets), dtype=torch.float32).to(device)

    def __call__(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Summed over rows, so that shards of a batch add up."""
        if self._multiclass:
            return functional.cross_entropy(logits, targets, self._weights, reduction="sum")
        return functional.binary_cross_entropy_with_logits(
            logits, targets.float(), pos_weight=self._weights, reduction="sum"
        )
