"""What the PyTorch loop asks of a network."""

from collections.abc import Callable
from copy import deepcopy
from typing import NamedTuple, Self

from torch import Tensor, nn

from textclf.models.noise import NO_NOISE, Noise
from textclf.settings import Settings

Forward = Callable[[Tensor, Tensor | None], Tensor]  # From ids and lengths to a row for each text.


class Features(NamedTuple):
    values: Tensor  # (row, feature).
    # Where `table` is being trained: each token's id, and its vector, whose gradient updates that row.
    ids: Tensor | None = None
    vectors: Tensor | None = None


class Trainable(nn.Module):
    """Body and head are separate calls, so that shards can run apart and meet for a head's batch norm."""

    body: nn.Module
    width: int  # Of what `embed` gives.

    def __init__(self, settings: Settings, outputs: int) -> None:
        super().__init__()
        self.settings = settings
        self.outputs = outputs

    @property
    def table(self) -> Tensor | None:
        """Embedding rows that the optimiser updates one by one."""
        return None

    def body_weights(self) -> list[Tensor]:
        return [weight for weight in self.body.parameters() if weight.requires_grad]

    def head_weights(self) -> list[Tensor]:
        return [weight for name, weight in self.named_parameters() if not name.startswith("body.")]

    def learned_state(self) -> dict[str, Tensor]:
        """What a checkpoint must hold: all that training changes."""
        raise NotImplementedError

    def encode(self, ids: Tensor, lengths: Tensor | None, noise: Noise) -> Features:
        """`ids` is (time, row), and `lengths` is None when no row is padded."""
        raise NotImplementedError

    def head(self, features: Tensor, noise: Noise) -> Tensor:
        return features

    def forward(self, ids: Tensor, lengths: Tensor | None) -> Tensor:
        return self.head(self.encode(ids, lengths, NO_NOISE).values, NO_NOISE)

    def embed(self, ids: Tensor, lengths: Tensor | None) -> Tensor:
        return self.encode(ids, lengths, NO_NOISE).values

    def attending(self) -> Forward | None:
        """Where the network has attention, a function that gives it as (row, time)."""
        return None

    def twin(self) -> Self:
        """A copy that shares the weights, and can be rewired while another thread uses this one."""
        return deepcopy(self, {id(tensor): tensor for tensor in (*self.parameters(), *self.buffers())})
