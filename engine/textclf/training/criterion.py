"""The loss for each task."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from textclf.analysis.problem import Problem, Targets

MOST_WEIGHT = 50  # A label with a row or two must not swamp every step that it appears in.


class Criterion:
    def __init__(self, problem: Problem, targets: Targets, class_weights: bool, device: torch.device) -> None:
        self._multiclass = problem.task == "multiclass"
        if problem.positive is not None:
            targets = (targets == problem.labels.index(problem.positive))[:, None]
        self.targets = torch.from_numpy(targets)  # In the form that calls expect.
        self._weights = None
        if class_weights:
            if self._multiclass:
                weights = len(targets) / (problem.outputs * np.bincount(targets))
            else:
                weights = np.maximum((~targets).sum(axis=0), 1) / targets.sum(axis=0)
            self._weights = torch.tensor(weights.clip(max=MOST_WEIGHT), dtype=torch.float32).to(device)

    def __call__(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Summed over rows, so that shards of a batch add up."""
        if self._multiclass:
            return functional.cross_entropy(logits, targets, self._weights, reduction="sum")
        return functional.binary_cross_entropy_with_logits(
            logits, targets.float(), pos_weight=self._weights, reduction="sum"
        )
