"""An ONNX graph with all that it takes to go from raw text to answers, checked by running its own script."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from textclf.analysis.problem import Floats
from textclf.answers import NOTHING_KNOWN
from textclf.exporting.job import Job
from textclf.exporting.snapshot import Snapshot
from textclf.exporting.templating import render
from textclf.exporting.token_rules import cleaning_patterns, piece_rules, word_rules
from textclf.sessions.checkpoint import publish_checkpoint, save_assets
from textclf.sessions.session import Session

GRAPH, SCRIPT = "model.onnx", "predict.py"


def write_onnx(job: Job) -> None:
    snapshot = Snapshot(job)
    job.begin("Converting the model")
    expected = (_convert_encoder if snapshot.settings.encoder else _convert_network)(job, snapshot)
    job.begin("Checking its answers")
    texts, answers = job.path.with_name("texts.json"), job.path.with_name("answers.json")
    _write_json(texts, snapshot.texts)
    with job.child(
        "The exported script fails", "textclf.exporting.script_check", job.path / SCRIPT, texts, answers
    ):
        pass
    records = json.loads(answers.read_bytes())
    found = np.array(
        [[each["probabilities"][label] for label in snapshot.problem.labels] for each in records]
    )
    snapshot.compare(expected, found, [each["label"] for each in records])


def _convert_network(job: Job, snapshot: Snapshot) -> Floats:
    from textclf.exporting.network_graph import NetworkGraph

    expected = snapshot.expected()
    NetworkGraph(snapshot).save(job.path / GRAPH)
    _write_json(job.path / "tokenizer.json", word_rules(snapshot.assets))
    _write_companions(job.path, snapshot, "regex")
    return expected


def _convert_encoder(job: Job, snapshot: Snapshot) -> Floats:
    frozen = Session(job.path.parent)
    save_assets(frozen, snapshot.assets)
    publish_checkpoint(frozen, snapshot.checkpoint)
    module = "textclf.exporting.transformer_graph"
    with job.child("Cannot convert this encoder to ONNX", module, frozen.path, job.path / GRAPH):
        from textclf.encoders.encoder import Encoder  # Slow, so the child is started first.

        expected = snapshot.expected()
        tokenizer, most_characters = piece_rules(Encoder.from_assets(snapshot.assets), snapshot.settings)
        (job.path / "tokenizer.json").write_text(tokenizer.to_str(), "utf-8")
        _write_companions(job.path, snapshot, "tokenizers", most_characters=most_characters)
    return expected


def _write_companions(folder: Path, snapshot: Snapshot, tokenizer: str, **facts: Any) -> None:
    decision, cleaning = snapshot.decision, cleaning_patterns(snapshot.settings)
    facts |= snapshot.problem.model_dump(exclude={"majority"}) | decision.model_dump(exclude={"problem"})
    _write_json(folder / "model.json", facts | {"cleaning": cleaning}, indent=1)
    libraries = ["numpy", "onnxruntime", tokenizer, *(["pyarrow"] if cleaning else [])]
    (folder / "requirements.txt").write_text("".join(f"{name}=={version(name)}\n" for name in libraries))
    script = render(
        SCRIPT,
        words=tokenizer == "regex",
        cleans=bool(cleaning),
        task=snapshot.problem.task,
        one_threshold=decision.plain_threshold is not None,
        libraries=libraries,
        nothing_known=NOTHING_KNOWN,
    )
    (folder / SCRIPT).write_text(script, "utf-8")


def _write_json(path: Path, value: object, indent: int | None = None) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False, indent=indent) + "\n", "utf-8")
