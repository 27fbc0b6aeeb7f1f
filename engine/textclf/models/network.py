"""A network over words: an embedding, a body that ends in pooling, and a head."""

from pkgutil import resolve_name

import torch
from torch import Tensor, nn
from torch.nn import functional

from textclf.models.noise import Noise
from textclf.models.pooling import Pooling
from textclf.models.trainable import Features, Forward, Trainable
from textclf.settings import MODELS, Settings
from textclf.text.pipeline import UNKNOWN

SMALL_EMBEDDING = 0.05


class Network(Trainable):
    embedding: Tensor

    def __init__(self, settings: Settings, embedding: Tensor, trained_words: int, outputs: int) -> None:
        """Training changes only the first `trained_words` rows of the embedding."""
        super().__init__(settings, outputs)
        self.trained_words = trained_words
        # A buffer, because autograd would build a gradient the size of the whole table at every step.
        self.register_buffer("embedding", embedding)
        body = resolve_name(MODELS[settings.model].body)(settings)
        self.body, self.width = body, body.pooling.width
        if settings.head_size:
            self.hidden = nn.Linear(self.width, settings.head_size)
            self.norm = nn.BatchNorm1d(settings.head_size)
        self.output = nn.Linear(settings.head_size or self.width, outputs)

    @property
    def table(self) -> Tensor | None:
        return self.embedding[: self.trained_words] if self.trained_words else None

    def learned_state(self) -> dict[str, Tensor]:
        return self.state_dict() | {"embedding": self.embedding[: self.trained_words]}

    def encode(self, ids: Tensor, lengths: Tensor | None, noise: Noise) -> Features:
        ids = noise.replace(ids, self.settings.word_dropout, UNKNOWN)
        states = vectors = functional.embedding(ids, self.embedding)
        learning = self.training and self.trained_words > 0
        if learning:
            vectors.requires_grad_()
        if vectors.is_cpu and torch.is_autocast_enabled("cpu"):
            states = vectors.bfloat16()  # Once, and early, so that all that follows moves half the bytes.
        values = self.body(noise.dropout(states, self.settings.embedding_dropout), lengths, noise)
        return Features(values, ids, vectors) if learning else Features(values)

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

    def attending(self) -> Forward | None:
        twin = self.twin()
        pooling = twin.body.pooling
        if not (isinstance(pooling, Pooling) and pooling.attends):
            return None
        pooling.forward = pooling.attention  # type: ignore[method-assign]
        step = getattr(self.body, "stride", 1) ** self.settings.layers  # Tokens to each state.

        def attention(ids: Tensor, lengths: Tensor | None) -> Tensor:
            return twin.embed(ids, lengths)[:, :, 0].repeat_interleave(step, 0)[: len(ids)].T

        return attention


def new_network(settings: Settings, words: int, trained_words: int, outputs: int) -> Network:
    """A network on the CPU whose initial weights follow from the seed."""
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.default_generator.manual_seed(settings.seed)
        embedding = torch.empty(words, settings.embedding_size)
        if settings.init == "torch":
            embedding.normal_()
        else:
            embedding.uniform_(-SMALL_EMBEDDING, SMALL_EMBEDDING)
        embedding[: UNKNOWN + 1] = 0  # Training may never see an unknown word, and then it must mean nothing.
        network = Network(settings, embedding, trained_words, outputs)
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
