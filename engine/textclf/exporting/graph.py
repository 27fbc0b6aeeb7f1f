"""Writing an ONNX graph as if calling its operators."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

OPSET = 18
INPUTS = ("input_ids", "attention_mask")  # Each is (row, time), and padded on the right.
OUTPUT = "logits"
LARGEST_FILE = 2**31 - 2**24  # Protocol buffers hold 2 GB. Beyond this, weights get a file of their own.


class Graph:
    """`graph.Add(a, b)` adds a node and names its output. An input that is not a name is a constant."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def __getattr__(self, operator: str) -> Callable[..., str]:
        def add(*inputs: Any, **attributes: Any) -> str:
            name = f"{operator}_{len(self._nodes)}"
            names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
            self._nodes.append(helper.make_node(operator, names, [name], name, **attributes))
            return name

        return add

    def save(self, logits: str, outputs: int, path: Path) -> None:
        self._nodes.append(helper.make_node("Identity", [logits], [OUTPUT]))
        graph = helper.make_graph(
            self._nodes,
            "classifier",
            [helper.make_tensor_value_info(name, TensorProto.INT64, ["rows", "time"]) for name in INPUTS],
            [helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, ["rows", outputs])],
            self._constants,
        )
        model = helper.make_model_gen_version(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], producer_name="textclf"
        )
        large = sum(len(each.raw_data) for each in self._constants) > LARGEST_FILE
        onnx.save_model(model, path, save_as_external_data=large, location=f"{path.name}.data")

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self._constants)}"
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self._constants.append(numpy_helper.from_array(array, name))
        return name
