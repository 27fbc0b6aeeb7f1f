"""The least of a session that still predicts: its model, and a manifest that says nothing of the data."""

import json
import os
from typing import Any

from textclf.exporting.job import Job
from textclf.exporting.snapshot import Snapshot
from textclf.prediction import Predictor
from textclf.sessions.checkpoint import Assets, Checkpoint, publish_checkpoint, save_assets
from textclf.sessions.session import Manifest, Session

IN_THE_BUNDLE = "bundled"  # Stands where a setting named a path.
_ENCODER_CONFIG, _ENCODER_TOKENIZER = "encoder-config.json", "encoder-tokenizer.json"


def write_bundle(job: Job) -> None:
    snapshot = Snapshot(job)
    settings, bundle = snapshot.settings, Session(job.path)
    paths = {name: IN_THE_BUNDLE for name in ("vectors", "encoder") if _is_path(getattr(settings, name))}
    card = snapshot.checkpoint.card.model_copy(update={"settings": settings.model_copy(update=paths)})
    bundle.replace_manifest(
        Manifest(
            created=job.session.manifest.created,
            data_name="",
            fingerprint="",
            read_seconds=0,
            source=None,
            settings={"model": settings.model},
        )
    )
    save_assets(bundle, _for_prediction(snapshot.assets))
    publish_checkpoint(bundle, Checkpoint(card, snapshot.checkpoint.weights))
    job.begin("Checking its answers")
    expected, predictor = snapshot.expected(), Predictor(bundle, threads=1)
    found = snapshot.score(predictor.predict_proba)
    snapshot.compare(expected, found, predictor.decision.problem.names(predictor.decision.answers(found)))


def without_paths(config: bytes) -> dict[str, Any]:
    """One of an encoder's JSON files, less the keys in which transformers notes where it was loaded from."""
    return {
        key: value
        for key, value in json.loads(config).items()
        if not (key.endswith(("name_or_path", "_file")) or key in ("is_local", "local_files_only"))
    }


def _for_prediction(assets: Assets) -> Assets:
    kept = {name: data for name, data in assets.items() if not name.startswith("encoder-")}
    if _ENCODER_CONFIG in assets:
        kept[_ENCODER_CONFIG] = json.dumps(without_paths(assets[_ENCODER_CONFIG])).encode()
        kept[_ENCODER_TOKENIZER] = assets[_ENCODER_TOKENIZER]
    return kept


def _is_path(reference: str | None) -> bool:
    """As against a Hub id or a built-in name, which is worth keeping."""
    return bool(reference and (reference.startswith((os.sep, ".", "~")) or os.path.exists(reference)))  # noqa: PTH110
