"""A network over words: embedding, body (which ends in pooling) and head.

The three stages are separate calls so that training can run bodies on several threads and join them for the
head's batch norm, and can update only the embedding rows that a step has used.
"""

from pkgutil import resolve_name

import torch
from torch import Tensor, nn
from torch.nn import functional

from textclf.models.noise import NO_NOISE, Noise
from textclf.settings import MODELS, Settings
from textclf.text.pipeline import UNKNOWN

SMALL_EMBEDDING = 0.05


class Network(nn.Module):
    embedding: Tensor

    def __init__(self, settings: Settings, embedding: Tensor, outputs: int) -> None:
        super().__init__()
        self.settings = settings
        # A buffer, because autograd would build a gradient the size of the whole table at every step.
        self.register_buffer("embedding", embedding)
        self.body = resolve_name(MODELS[settings.model].body)(settings)
        width = self.body.width
        if settings.head_size:
            self.hidden = nn.Linear(width, settings.head_size)
            self.norm = nn.BatchNorm1d(settings.head_size)
        self.output = nn.Linear(settings.head_size or width, outputs)

    def forward(self, ids: Tensor, lengths: Tensor | None) -> Tensor:
        return self.head(self.encode(functional.embedding(ids, self.embedding), lengths, NO_NOISE), NO_NOISE)

    def encode(self, vectors: Tensor, lengths: Tensor | None, noise: Noise) -> Tensor:
        features: Tensor = self.body(noise.dropout(vectors, self.settings.embedding_dropout), lengths, noise)
        return features

    def head(self, features: Tensor, noise: Noise) -> Tensor:
        if self.settings.head_size:
            norm = self.norm
            # One row has no variance, so it is normalised as in prediction.
            from_batch = self.training and len(features) > 1
            features = functional.batch_norm(
                self.hidden(features), norm.running_mean, norm.running_var, norm.weight, norm.bias, from_batch
            ).relu()
        logits: Tensor = self.output(noise.dropout(features, self.settings.dropout))
        return logits


def new_network(settings: Settings, words: int, outputs: int) -> Network:
    """A network on the CPU whose initial weights follow from the seed."""
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.default_generator.manual_seed(settings.seed)
        embedding = torch.empty(words, settings.embedding_size)
        if settings.init == "torch":
            embedding.normal_()
        else:
            embedding.uniform_(-SMALL_EMBEDDING, SMALL_EMBEDDING)
        embedding[: UNKNOWN + 1] = 0  # Training may never see an unknown word, and then it must mean nothing.
        network = Network(settings, embedding, outputs)
        if settings.init == "keras":
            _initialise_as_keras(network)
    return network


def _initialise_as_keras(network: Network) -> None:
    for name, weights in network.named_parameters():
        if "weight_hh" in name:
            nn.init.orthogonal_(weights)
        elif weights.dim() > 1:
            nn.init.xavier_uniform_(weights)
        elif "bias" in name:
            weights.zero_()
            if "bias_ih" in name:
                weights.chunk(4)[1].fill_(1)  # The forget gate.
