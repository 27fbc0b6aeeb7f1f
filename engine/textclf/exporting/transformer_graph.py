"""The program that turns a fine-tuned encoder into an ONNX graph. Arguments: a model's folder, and the graph.

torch's exporter changes state that all threads share, writes to the terminal and cannot be interrupted, so it
gets a process of its own.
"""

import sys
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from textclf.encoders.encoder import Encoder
from textclf.exporting.graph import INPUTS, LARGEST_FILE, OPSET, OUTPUT
from textclf.sessions.checkpoint import read_model
from textclf.sessions.session import Session


class _Logits(nn.Module):
    def __init__(self, classifier: Any) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Any:
        return self.classifier(input_ids=input_ids, attention_mask=attention_mask).logits


def _convert(session: Session, path: Path) -> None:
    torch.set_num_threads(1)
    checkpoint, assets = read_model(session)
    classifier = Encoder.from_assets(assets).fine_tuned(checkpoint)
    classifier.set_attn_implementation("eager")  # Plain operators, which runtimes know how to fuse.
    ids = torch.full((2, 5), classifier.config.vocab_size - 1)
    mask = (torch.arange(5) < torch.tensor([[5], [3]])).long()
    program = torch.onnx.export(
        _Logits(classifier).eval(),
        (ids, mask),
        dynamo=True,
        dynamic_shapes={name: {0: "rows", 1: "time"} for name in INPUTS},
        input_names=INPUTS,
        output_names=[OUTPUT],
        opset_version=OPSET,
        verbose=False,
    )
    assert program
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # Stack traces, with this machine's paths.
    program.save(path, external_data=classifier.get_memory_footprint() > LARGEST_FILE)


if __name__ == "__main__":
    try:
        _convert(Session(Path(sys.argv[1])), Path(sys.argv[2]))
    except Exception as error:
        reason = str(error.__cause__ or error).strip().partition("\n")[0]
        sys.exit(reason or type(error).__name__)
