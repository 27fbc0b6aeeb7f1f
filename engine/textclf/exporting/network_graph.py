"""A network over words as an ONNX graph, made straight from its weights.

No exporter is involved, so it is quick and depends on no release of torch. ONNX's LSTM is told each row's
length, which leaves padding out in both directions. As in the networks, states are (time, row, feature).
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto
from safetensors.numpy import load

from textclf.exporting.graph import INPUTS, Graph
from textclf.exporting.snapshot import Snapshot
from textclf.settings import MODELS
from textclf.training.network_scorer import VECTORS_FILE

_NEVER_CHOSEN = -1e30
_GATES = [0, 3, 1, 2]  # torch has input, forget, cell, output; ONNX has input, output, forget, cell.


class NetworkGraph:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._settings = snapshot, snapshot.settings
        self._weights, self._graph = snapshot.checkpoint.weights, Graph()

    def save(self, path: Path) -> None:
        graph = self._graph
        ids, mask = (graph.Transpose(name) for name in INPUTS)
        real = graph.Unsqueeze(graph.Cast(mask, to=TensorProto.BOOL), [2])
        convolves = "convolution" in MODELS[self._settings.model].traits
        features = (self._convolutions if convolves else self._lstms)(self._embedded(ids), real)
        if self._settings.head_size:
            norm = (
                self._weights[f"norm.{name}"] for name in ("weight", "bias", "running_mean", "running_var")
            )
            features = graph.Relu(graph.BatchNormalization(self._linear("hidden", features), *norm))
        graph.save(self._linear("output", features), self._snapshot.problem.outputs, path)

    def _embedded(self, ids: str) -> str:
        table = self._weights["embedding"]
        if self._settings.vectors:
            fixed = load(self._snapshot.assets[VECTORS_FILE])["vectors"]
            table = np.concatenate([table, fixed]) if len(table) else fixed  # Alone, they stay float16.
        return self._graph.Cast(self._graph.Gather(table, ids), to=TensorProto.FLOAT)

    def _convolutions(self, states: str, real: str) -> str:
        graph, stride = self._graph, self._settings.stride
        for depth in range(self._settings.layers):
            image = graph.Transpose(graph.Where(real, states, 0.0), perm=[1, 2, 0])
            windows = [
                graph.Conv(
                    image,
                    self._weights[f"body.layers.{depth}.{place}.weight"][..., 0],
                    self._weights[f"body.layers.{depth}.{place}.bias"],
                    pads=[kernel // 2, (kernel - 1) // 2],
                    strides=[stride],
                )
                for place, kernel in enumerate(self._settings.kernel_sizes)
            ]
            states = graph.Transpose(graph.Relu(graph.Concat(*windows, axis=1)), perm=[2, 0, 1])
            real = graph.Slice(real, [0], [np.iinfo(np.int64).max], [0], [stride])
        return self._pooled(states, real)

    def _lstms(self, states: str, real: str) -> str:
        graph, size = self._graph, self._settings.hidden_size
        both = "body.layers.0.1.weight_ih_l0" in self._weights
        lengths = graph.ReduceSum(graph.Cast(real, to=TensorProto.INT32), [0, 2], keepdims=0)
        for depth in range(self._settings.layers):
            inputs, recurrent, *biases = (
                np.stack([self._gates(f"body.layers.{depth}.{way}.{name}_l0") for way in range(1 + both)])
                for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            )
            by_direction = graph.LSTM(
                *(states, inputs, recurrent, np.concatenate(biases, axis=1), lengths),
                direction="bidirectional" if both else "forward",
                hidden_size=size,
            )
            states = graph.Reshape(graph.Transpose(by_direction, perm=[0, 2, 1, 3]), [0, 0, -1])
        if both and self._settings.pooling == "last":  # The backward direction ends on the first token.
            forward, backward = (graph.Gather(by_direction, way, axis=1) for way in range(2))
            return graph.Concat(self._pooled(forward, real), graph.Gather(backward, 0), axis=1)
        return self._pooled(states, real)

    def _gates(self, name: str) -> NDArray[Any]:
        weights = self._weights[name]
        return weights.reshape(4, -1)[_GATES].reshape(weights.shape)

    def _pooled(self, states: str, real: str) -> str:
        graph, kind = self._graph, self._settings.pooling
        if kind == "max":
            return self._largest(states, real)
        if kind in ("last", "mean"):
            ones = graph.Cast(real, to=TensorProto.FLOAT)
            if kind == "mean":
                return graph.Div(self._summed(states, ones), graph.ReduceSum(ones, [0], keepdims=0))
            remaining = graph.CumSum(ones, 0, reverse=1)
            return self._summed(states, graph.Cast(graph.Equal(remaining, 1.0), to=TensorProto.FLOAT))
        scores = self._linear(
            "body.pooling.score.2", graph.Tanh(self._linear("body.pooling.score.0", states))
        )
        attended = self._summed(states, graph.Softmax(graph.Where(real, scores, _NEVER_CHOSEN), axis=0))
        return (
            attended if kind == "attention" else graph.Concat(attended, self._largest(states, real), axis=1)
        )

    def _summed(self, states: str, shares: str) -> str:
        return self._graph.ReduceSum(self._graph.Mul(states, shares), [0], keepdims=0)

    def _largest(self, states: str, real: str) -> str:
        return self._graph.ReduceMax(self._graph.Where(real, states, _NEVER_CHOSEN), [0], keepdims=0)

    def _linear(self, name: str, values: str) -> str:
        values = self._graph.MatMul(values, self._weights[f"{name}.weight"].T)
        bias = self._weights.get(f"{name}.bias")
        return values if bias is None else self._graph.Add(values, bias)
