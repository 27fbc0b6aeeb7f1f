"""A fine-tuned encoder as a folder that `transformers.pipeline` loads.

A pipeline applies only a softmax or a sigmoid, so the calibration is folded into the last layer, and a binary
model's one output becomes two.
"""

import json
from typing import Any

import numpy as np
import torch
import transformers
from safetensors.torch import save

from textclf.analysis.decision import Decision
from textclf.data.arrays import strings
from textclf.encoders.encoder import Encoder
from textclf.exporting.bundle import without_paths
from textclf.exporting.job import Job
from textclf.exporting.snapshot import Snapshot
from textclf.exporting.templating import render
from textclf.exporting.token_rules import cleaning_patterns, piece_rules
from textclf.text.cleaning import strip_markup
from textclf.training.crew import crew_for

_CLEANING = ("strip_html", "strip_urls", "strip_emails")


def write_hugging_face(job: Job) -> None:
    snapshot = Snapshot(job)
    job.begin("Converting the model")
    with crew_for(torch.device("cpu"), 1):  # Or this thread's idle helpers would slow a run down for good.
        expected, encoder = snapshot.expected(), Encoder.from_assets(snapshot.assets)
        tokenizer, most_characters = piece_rules(encoder, snapshot.settings)
        most_tokens = tokenizer.truncation["max_length"]
        _write_tokenizer(job, encoder, most_tokens)
        _write_model(job, snapshot, encoder.fine_tuned(snapshot.checkpoint))
        notices = _differences(snapshot, most_tokens)
        (job.path / "README.md").write_text(render("hf.md", notices=notices), "utf-8")
        job.notices += notices
        job.begin("Checking its answers")
        pipeline = transformers.pipeline("text-classification", str(job.path), device="cpu")
        cleaning = [getattr(snapshot.settings, name) for name in _CLEANING]

        def probabilities(texts: list[str]) -> list[list[float]]:
            cleaned = strip_markup(strings(texts), *cleaning).to_pylist()
            # One at a time: given a list, a pipeline draws a seed from torch's global generator.
            answers = (pipeline(text[:most_characters], top_k=None, truncation=True) for text in cleaned)
            by_label = ({each["label"]: each["score"] for each in answer} for answer in answers)
            return [[scores[label] for label in snapshot.problem.labels] for scores in by_label]

        snapshot.compare(expected, snapshot.score(probabilities))


def _write_tokenizer(job: Job, encoder: Encoder, most_tokens: int) -> None:
    files = dict(encoder.files)
    config = without_paths(files["tokenizer_config.json"])
    config |= {"model_max_length": most_tokens, "truncation_side": "right", "padding_side": "right"}
    files["tokenizer_config.json"] = json.dumps(config, indent=2).encode()
    for name, content in files.items():
        (job.path / name).write_bytes(content)


def _write_model(job: Job, snapshot: Snapshot, classifier: Any) -> None:
    problem = snapshot.problem
    body = set(classifier.base_model.modules())
    head = [(name, layer) for name, layer in classifier.named_modules() if layer not in body]
    name, last = [(name, layer) for name, layer in head if isinstance(layer, torch.nn.Linear)][-1]
    weights = classifier.state_dict() | _calibrated(name, last, snapshot.decision)
    tensors = {key: tensor.contiguous() for key, tensor in weights.items()}
    (job.path / "model.safetensors").write_bytes(save(tensors, {"format": "pt"}))
    config = without_paths(classifier.config.to_json_string().encode()) | {
        "architectures": [type(classifier).__name__],
        "id2label": dict(enumerate(problem.labels)),
        "label2id": {label: place for place, label in enumerate(problem.labels)},
        "problem_type": f"{'multi' if problem.task == 'multilabel' else 'single'}_label_classification",
    }
    if thresholds := snapshot.decision.thresholds:
        config["thresholds"] = dict(zip(problem.labels, thresholds, strict=True))
    (job.path / "config.json").write_text(json.dumps(config, indent=2) + "\n")


def _calibrated(name: str, layer: Any, decision: Decision) -> dict[str, torch.Tensor]:
    weight, bias = (
        decision.problem.class_scores(values.detach().numpy()) * decision.scale
        for values in (layer.weight.T, layer.bias[None])
    )
    folded = {"weight": weight.T, "bias": bias[0] + decision.bias}
    return {f"{name}.{part}": torch.from_numpy(values.astype(np.float32)) for part, values in folded.items()}


def _differences(snapshot: Snapshot, most_tokens: int) -> list[str]:
    notices = [f"Give the pipeline truncation=True, to cut texts at {most_tokens} tokens as training did."]
    if snapshot.decision.thresholds:
        notices.append(
            "A pipeline applies no thresholds. Give it top_k=None, and compare each score with "
            "`thresholds` in config.json. The onnx and bundle formats apply them."
        )
    if cleaning_patterns(snapshot.settings):
        chosen = ", ".join(name for name in _CLEANING if getattr(snapshot.settings, name))
        notices.append(
            f"A pipeline does not clean texts as training did ({chosen}), so some answers will differ. "
            "The onnx and bundle formats clean them."
        )
    return notices
