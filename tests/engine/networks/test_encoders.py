import hashlib
import json
import shutil
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants

import textclf
from textclf.data.arrays import strings
from textclf.downloads.fetching import finish
from textclf.encoders import Encoder, SentenceEmbedder, choose_encoder, fetch_encoder
from textclf.errors import DownloadError, SettingsError, TrainingError
from textclf.settings import choose_settings
from topics import TOPICS, topic_rows

PROBES = ["my invoice fee refund please", "the parcel box is late", "password reset code again"]
QUICK = {"model": "transformer", "threads": 1, "learning_rate": 0.003, "epochs": 8}


@pytest.mark.parametrize("freeze_embeddings", [True, False])
def test_a_fine_tuned_session_predicts_without_its_encoder(
    tiny_encoder, topics_csv, tmp_path, freeze_embeddings
):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    result = textclf.train(topics_csv, encoder=encoder, freeze_embeddings=freeze_embeddings, **QUICK)
    shutil.rmtree(encoder)
    assert result.test.accuracy >= 0.9
    predictor = textclf.load(result)
    assert [answer.label for answer in predictor.predict(PROBES)] == list(TOPICS)
    texts = [*PROBES, "", "zzz", "box " * 5000]
    alone = np.vstack([predictor.predict_proba([text]) for text in texts])
    assert np.abs(predictor.predict_proba(texts) - alone).max() < 1e-5
    assert [bool(answer.warning) for answer in predictor.predict(texts[3:])] == [True, True, False]


@pytest.mark.parametrize("task", ["binary", "multilabel"])
def test_fine_tuning_is_repeatable_on_the_other_tasks(tiny_encoder, task):
    texts, labels = zip(*topic_rows(120, ("billing", "login")), strict=True)
    labels = labels if task == "binary" else [[label, "any"][: 1 + i % 2] for i, label in enumerate(labels)]
    choices = QUICK | {"encoder": tiny_encoder, "epochs": 2, "threads": 2}
    first, second = (textclf.train(texts, labels, **choices) for _ in range(2))
    assert first.task == task
    assert (textclf.load(first).predict_proba(PROBES) == textclf.load(second).predict_proba(PROBES)).all()


def test_remote_code_is_never_run(topics_csv, tmp_path):
    (tmp_path / "config.json").write_text(
        json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}})
    )
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(TrainingError, match="Cannot load the encoder"):
        textclf.train(topics_csv, encoder=tmp_path, **QUICK)
    assert not (tmp_path / "ran").exists()


def test_a_mistyped_folder_is_not_taken_for_a_hub_id(topics_csv):
    with pytest.raises(SettingsError, match="No such encoder folder"):
        textclf.train(topics_csv, encoder="./models/bert", **QUICK)


def test_the_default_encoder_follows_the_language():
    settings = choose_settings({"model": "transformer", "device": "cpu"})
    for text, multilingual in (
        ("Where is my parcel", False),
        ("很好吃", True),
        ("Wo bleibt die Rückzahlung", True),
    ):
        assert ("multilingual" in choose_encoder(settings, strings([text]), fine_tuning=True)) == multilingual


def test_embeddings_are_cached_by_text(tiny_encoder):
    settings = choose_settings({"model": "transformer"})
    embedder = SentenceEmbedder(Encoder.from_folder(tiny_encoder), settings, "cpu", 1)
    finish(embedder.embed_cached(strings(PROBES[:2])))
    phases, texts = [], strings([*PROBES[::-1], PROBES[0]])
    vectors = finish(embedder.embed_cached(texts), phases.append)
    assert [phase.name for phase in phases] == ["Embedding texts: 0 of 1"]
    assert vectors == pytest.approx(embedder.embed(texts), abs=1e-5)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)


@pytest.fixture
def hub(tiny_encoder, tmp_path, monkeypatch):
    """A stand-in on loopback that serves `lab/tiny`, and holds its weights back until `flowing` is set."""
    files = {path.name: path.read_bytes() for path in tiny_encoder.iterdir()} | {"modeling.py": b"pass"}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            listing = {
                "id": "lab/tiny",
                "siblings": [{"rfilename": n, "size": len(d)} for n, d in files.items()],
            }
            name = self.path.partition("?")[0].rpartition("/")[2]
            body = files.get(name, json.dumps(listing).encode())
            self.send_response(200 if "lab/tiny" in self.path else 404)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header("X-Repo-Commit", "a" * 40)
            self.end_headers()
            return name, body

        def do_GET(self):
            name, body = self.do_HEAD()
            if name == "model.safetensors":
                server.asked_for_weights.set()
                server.flowing.wait(60)
            with suppress(OSError):
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.flowing, server.asked_for_weights = threading.Event(), threading.Event()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    yield server
    server.flowing.set()
    server.shutdown()
    server.server_close()


def test_a_download_reports_can_be_cancelled_and_then_needs_no_network(hub, tmp_path, monkeypatch):
    steps = fetch_encoder("lab/tiny")
    while not hub.asked_for_weights.is_set():
        next(steps)
    assert next(steps).name.endswith("MB")
    steps.close()
    assert not list(tmp_path.rglob("model.safetensors"))
    hub.flowing.set()
    folder = finish(fetch_encoder("lab/tiny"))
    assert not (folder / "modeling.py").exists()
    with pytest.raises(DownloadError, match="has no lab/other"):
        finish(fetch_encoder("lab/other"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert finish(fetch_encoder("lab/tiny")) == folder


def test_the_toxic_recipe_says_how_to_pass_vectors_that_it_cannot_download(hub, topics_csv):
    with pytest.raises(DownloadError, match="--set vectors=PATH"):
        textclf.train(topics_csv, recipe="toxic-bilstm")


def test_a_real_encoder_learns_the_sample():
    try:
        result = textclf.train(
            "sample", model="transformer", limit=300, epochs=3, learning_rate=2e-4, threads=1
        )
    except DownloadError as error:
        pytest.skip(str(error))
    assert result.test.accuracy > 0.6
