"""The tuned step against what plain PyTorch computes, and on a device where any host read raises."""

import copy

import numpy as np
import pytest
import torch
from torch.nn import functional

from textclf.analysis.problem import Problem
from textclf.models.network import new_network
from textclf.models.noise import Noise
from textclf.settings import choose_settings
from textclf.text.ragged import Ragged
from textclf.training.batching import Sharding
from textclf.training.crew import crew_for
from textclf.training.criterion import Criterion
from textclf.training.graphs import GraphedStepper, bucket_width
from textclf.training.step import Rows, Stepper
from textclf.training.token_store import TokenStore

WORDS, ROWS = 30, 12
LENGTHS = np.array([1, 1, 2, 2, 3, 4, 4, 5, 6, 7, 9, 9])
SMALL = {"embedding_size": 6, "hidden_size": 5, "dropout": 0, "batch_size": ROWS, "init": "torch"}
SHAPES = [
    {"model": model, "pooling": pooling, "layers": 2}
    for model in ("lstm", "bilstm", "cnn")
    for pooling in ("last", "mean", "max", "attention", "mixed")
] + [
    {"model": "cnn", "kernel_sizes": "2,7", "stride": 2, "layers": 2, "pooling": pooling}
    for pooling in ("last", "mean")
]


class Bench:
    def __init__(self, task="multiclass", device="cpu", **choices):
        rng = np.random.default_rng(0)
        self.ids = Ragged.from_lengths(rng.integers(2, WORDS, LENGTHS.sum(), np.int32), LENGTHS)
        labels = ["a", "b"] if task == "binary" else ["a", "b", "c"]
        problem = Problem(task=task, labels=labels, positive="b" if task == "binary" else None, majority=[])
        targets = np.arange(ROWS) % len(labels)
        self.settings = choose_settings(SMALL | choices)
        self.network = new_network(self.settings, WORDS, WORDS, problem.outputs).to(device)
        self.store = TokenStore(self.ids, torch.device(device))
        targets = np.eye(3, dtype=bool)[targets] if task == "multilabel" else targets
        self.criterion = Criterion(problem, targets, self.settings.class_weights, torch.device(device))
        self.rows = Rows(self.store.extents(np.arange(ROWS)), self.criterion.targets.to(device))

    def train(self, steps=3, threads=1, most_rows=ROWS, wrap=lambda stepper: stepper):
        with crew_for(self.store.device, threads) as crew:
            take_step = wrap(Stepper(self.network, self.store, self.criterion, crew, bfloat16=False))
            spans = Sharding(threads, 10**6 if threads == 1 else 0, most_rows).cut(LENGTHS, 0, ROWS)
            return [take_step(self.rows, spans, step, 1 - step / 10) for step in range(steps)][-1]

    def one_by_one(self, network):
        bounds = zip(self.ids.offsets, self.ids.offsets[1:], strict=False)
        return torch.cat([network(torch.from_numpy(self.ids.values[a:b, None]), None) for a, b in bounds])


def assert_same_weights(one, other):
    for (name, ours), theirs in zip(one.state_dict().items(), other.state_dict().values(), strict=True):
        torch.testing.assert_close(ours, theirs, atol=2e-5, rtol=1e-4, msg=name)


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: "-".join(map(str, shape.values())))
def test_padding_never_reaches_an_answer(shape):
    bench = Bench(**shape)
    alone = bench.one_by_one(bench.network)
    torch.testing.assert_close(bench.train(steps=1), alone.detach(), atol=1e-5, rtol=0)


@pytest.mark.parametrize("pooling", ["last", "mean"])
def test_two_directions_equal_torchs_bidirectional_lstm(pooling):
    body = Bench(model="bilstm", layers=2, pooling=pooling).network.body
    reference = torch.nn.LSTM(6, 5, num_layers=2, bidirectional=True)
    reference.load_state_dict(
        {
            f"{name[:-1]}{depth}{suffix}": weight
            for depth, layer in enumerate(body.layers)
            for lstm, suffix in zip(layer, ("", "_reverse"), strict=True)
            for name, weight in lstm.state_dict().items()
        }
    )
    vectors = torch.randn(7, 1, 6, requires_grad=True)
    states, (finals, _) = reference(vectors)
    expected = states.mean(0) if pooling == "mean" else torch.cat([finals[2], finals[3]], dim=1)
    ours = body(vectors, None, Noise())
    torch.testing.assert_close(ours, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(each.square().sum(), vectors) for each in (ours, expected))
    )


@pytest.mark.parametrize(
    ("choices", "make_optimiser"),
    [
        ({"optimizer": "sgd", "clip": 0.05}, torch.optim.SGD),
        ({"optimizer": "adam"}, torch.optim.Adam),
        ({"optimizer": "adamw", "weight_decay": 0.3}, torch.optim.AdamW),
    ],
)
@pytest.mark.parametrize("model", ["cnn", "lstm"])
def test_updates_equal_torchs_dense_optimisers(model, choices, make_optimiser):
    bench = Bench(model=model, pooling="mean", learning_rate=0.05, **choices)
    plain = copy.deepcopy(bench.network).eval()
    weights, table = list(plain.parameters()), plain.embedding.requires_grad_()
    decay = choices.get("weight_decay", 0)
    optimiser = make_optimiser(
        [{"params": weights, "weight_decay": decay}, {"params": [table], "weight_decay": 0}]
    )
    for step in range(3):
        for group in optimiser.param_groups:
            group["lr"] = 0.05 * (1 - step / 10)
        optimiser.zero_grad()
        functional.cross_entropy(bench.one_by_one(plain), bench.criterion.targets).backward()
        torch.nn.utils.clip_grad_norm_([*weights, table], choices.get("clip", float("inf")))
        optimiser.step()
    bench.train()
    assert_same_weights(bench.network, plain)


@pytest.mark.parametrize("head_size", [0, 4])
@pytest.mark.parametrize("cutting", [{"threads": 3}, {"most_rows": 2}])
def test_shards_take_the_same_step_as_the_whole_batch(head_size, cutting):
    choices = {"model": "bilstm", "head_size": head_size, "optimizer": "sgd", "learning_rate": 0.3}
    whole, sharded = Bench(**choices), Bench(**choices)
    torch.testing.assert_close(sharded.train(**cutting), whole.train(), atol=1e-4, rtol=0)
    assert_same_weights(sharded.network, whole.network)


@pytest.mark.parametrize(
    "choices",
    [
        {"model": "bilstm", "pooling": "attention", "head_size": 4, "embedding_rate": 0.1, "clip": 1},
        {"model": "lstm", "pooling": "last", "task": "binary", "optimizer": "sgd", "class_weights": True},
        {"model": "cnn", "pooling": "max", "task": "multilabel", "word_dropout": 0.2, "dropout": 0.2},
    ],
)
def test_a_step_reads_nothing_back_from_the_device(choices):
    logits = Bench(device="meta", **choices).train(steps=1, most_rows=6)
    assert logits.is_meta
    assert len(logits) == ROWS


class EagerRecorder:
    """Like a graph, it repeats the work that it recorded, so only the fixed inputs can bring a new batch."""

    def warm_up(self, work):
        return work()

    def record(self, work):
        return work


@pytest.mark.parametrize("choices", [{"embedding_rate": 0.1}, {"optimizer": "sgd"}, {"optimizer": "adam"}])
def test_fixed_inputs_and_buckets_take_the_same_steps(choices):
    eager, graphed = Bench(model="bilstm", **choices), Bench(model="bilstm", **choices)
    eager.train(steps=6)
    graphed.train(steps=6, wrap=lambda stepper: GraphedStepper(stepper, EagerRecorder()))
    assert_same_weights(graphed.network, eager.network)


def test_buckets_are_few_and_tight():
    assert all(width <= bucket_width(width) <= max(8, 1.5 * width) for width in range(1, 1025))
    assert len(set(map(bucket_width, range(1, 1025)))) == 15


def test_dropout_keeps_the_mean_and_follows_its_key():
    ones = torch.ones(200, 500)
    dropped = Noise(1, 2).dropout(ones, 0.3)
    assert float((dropped == 0).float().mean()) == pytest.approx(0.3, abs=0.01)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.01)
    assert torch.equal(dropped, Noise(1, 2).dropout(ones, 0.3))
    assert not torch.equal(dropped, Noise(1, 3).dropout(ones, 0.3))
