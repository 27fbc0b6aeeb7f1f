import json
import random
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

import textclf
from textclf.cancelling import CancelledError
from textclf.data.arrays import strings
from textclf.errors import SessionError, SettingsError
from textclf.exporting import export_session, network_graph, onnx_folder, token_rules
from textclf.exporting.job import ExportError, Job
from textclf.exporting.snapshot import AWKWARD_TEXTS, Snapshot
from textclf.prediction import Predictor
from textclf.sessions import SessionStore
from textclf.sessions.checkpoint import read_assets, read_checkpoint
from textclf.sessions.thresholds import OUTDATED, SavedThresholds, write_thresholds
from textclf.text.pipeline import TextPipeline
from topics import FILLER, topic_rows

TEXTS = [*(text for text, _ in topic_rows(12, seed=5)), *AWKWARD_TEXTS]
SMALL = {"embedding_size": 6, "hidden_size": 5, "init": "torch"}


def script_of(session, folder):
    """The export's script, without the process that checks it, which would be most of each test's time."""
    folder.mkdir()
    job = Job(session, folder, lambda phase: None, lambda: False)
    onnx_folder._convert_network(job, Snapshot(job))
    return runpy.run_path(str(folder / "predict.py"))["Classifier"](threads=1)


def assert_same_answers(answers, session, texts=TEXTS):
    for answer, own in zip(answers, Predictor(session, threads=1).predict(texts), strict=True):
        assert answer["probabilities"] == pytest.approx(own.probabilities, abs=1e-5)
        assert answer["confidence"] == pytest.approx(own.confidence, abs=1e-5)
        assert (answer["label"], answer.get("warning")) == (own.label, own.warning)


def save_thresholds(session, thresholds, checkpoint=None):
    digest = checkpoint or read_checkpoint(session).digest()
    write_thresholds(session, SavedThresholds(checkpoint=digest, thresholds=thresholds))


@pytest.mark.parametrize("pooling", ["last", "mean", "max", "attention", "mixed"])
@pytest.mark.parametrize(
    ("task", "shape"),
    [
        ("binary", {"model": "lstm", "layers": 2, "max_tokens": 7, "keep": "last"}),
        ("multiclass", {"model": "bilstm", "layers": 2, "head_size": 4, "end_token": True}),
        ("multilabel", {"model": "cnn", "layers": 2, "kernel_sizes": "1,2,5", "stride": 2, "max_tokens": 0}),
    ],
)
def test_a_graph_answers_as_its_network_whatever_shares_the_batch(train, out, task, shape, pooling):
    session = train(task, pooling=pooling, **shape, **SMALL)
    script = script_of(session, out / "onnx")
    assert_same_answers(script.predict(TEXTS), session)
    alone = np.concatenate([script.predict_proba(text) for text in TEXTS])
    assert alone == pytest.approx(script.predict_proba(TEXTS), abs=1e-5)
    assert script.predict([]) == []


@pytest.mark.parametrize("recipe", ["news-bilstm", "toxic-bilstm", "sentiment-cnn", "newsgroups-lstm"])
def test_a_recipe_exports(train, out, recipe):
    (vectors := out / "vectors.txt").write_text("".join(f"{w} {len(w)} 0.3 -1\n" for w in [*FILLER, "late"]))
    given = {"vectors": vectors} if recipe == "toxic-bilstm" else {}
    session = train("binary", recipe=recipe, batch_size=32, **given)
    assert_same_answers(script_of(session, out / "onnx").predict(TEXTS), session)


@pytest.mark.parametrize(
    "settings",
    [
        {"tokenizer": "unicode", "strip_html": True, "strip_urls": True, "strip_emails": True},
        {"tokenizer": "words", "digits": "zero", "lowercase": False, "extra_stop_words": "not,é"},
        {"tokenizer": "letters", "digits": "drop"},
        {"tokenizer": "joined_letters", "strip_html": True},
    ],
)
def test_the_script_gives_any_text_the_sessions_tokens(train, out, settings):
    rng, source = random.Random(0), " ".join(AWKWARD_TEXTS[5:]) + "\x1c\x85\u2028\u180e\u3000٣²&nbsp;&#32;"
    texts = [
        "".join(source[start : start + rng.randint(1, 25)] for start in rng.sample(range(len(source)), 4))
        for _ in range(400)
    ]
    session = train(
        rows=[(text, "ab"[rng.random() < 0.5]) for text in texts], model="cnn", **settings, **SMALL
    )
    own = TextPipeline.model_validate_json(read_assets(session)["text.json"]).encode(strings(texts)).ids
    rows = script_of(session, out / "onnx").encode(texts)
    assert rows == [row.tolist() for row in np.split(own.values, own.offsets[1:-1])]


@pytest.mark.parametrize(
    ("task", "thresholds"),
    [
        ("multiclass", {"billing": 0.9, "delivery": 0.2, "login": 0.99}),
        ("multiclass", {"billing": 1, "delivery": 1, "login": 1}),
        ("binary", {"alarm": 0.125, "calm": 0.875}),
        ("binary", {"alarm": 0.9, "calm": 0.9}),
        ("multilabel", {"billing": 0.1, "delivery": 0.9, "login": 0.3, "money": 1}),
    ],
)
def test_saved_thresholds_go_with_the_model(train, out, task, thresholds):
    session = train(task, model="cnn", **SMALL)
    before = Predictor(session).answer(TEXTS).labels
    save_thresholds(session, thresholds)
    answers = script_of(session, out / "onnx").predict(TEXTS)
    assert_same_answers(answers, session)
    bundled = textclf.load(export_session(session, "bundle", out / "bundle")).answer(TEXTS).labels
    assert bundled == [answer["label"] for answer in answers] != before


def test_outdated_thresholds_are_left_behind_with_a_notice(recorded, out):
    session = recorded("cnn")
    save_thresholds(session, dict.fromkeys(Predictor(session).labels, 1), checkpoint="another")
    exported = export_session(session, "bundle", out / "bundle")
    assert exported.notices == [OUTDATED]
    assert textclf.load(exported).decision == Predictor(session).decision


def test_the_script_is_a_command_that_needs_no_torch_and_none_of_our_code(recorded, out, capfd):
    session, generator = recorded("cnn"), torch.get_rng_state()
    exported = export_session(session, output=out / "model.onnx")
    assert exported.check.saved_rows > 0 and exported.check.largest_difference < 1e-5
    assert torch.equal(generator, torch.get_rng_state()) and capfd.readouterr() == ("", "")
    folder = shutil.move(exported, out / "moved")
    for name in ("torch", "textclf", "transformers", "pyarrow", "pydantic"):
        (folder / f"{name}.py").write_text("raise ImportError")  # A script's own folder is searched first.
    lines = ["my parcel is late", "", "你好"]
    ran = subprocess.run(
        [sys.executable, folder / "predict.py"],
        input="\n".join(lines).encode(),
        capture_output=True,
        check=True,
    )
    assert_same_answers(map(json.loads, ran.stdout.splitlines()), session, lines)
    needed = [line.partition("==")[0] for line in (folder / "requirements.txt").read_text().splitlines()]
    assert needed == ["numpy", "onnxruntime", "regex"]


def test_a_transformer_exports_to_onnx_quietly(recorded, out, capfd):
    session, generator = recorded("transformer"), torch.get_rng_state()
    export_session(session, "onnx", out / "onnx")
    assert torch.equal(generator, torch.get_rng_state()) and capfd.readouterr() == ("", "")
    assert_same_answers(runpy.run_path(str(out / "onnx/predict.py"))["Classifier"]().predict(TEXTS), session)
    assert sys.prefix.encode() not in (out / "onnx/model.onnx").read_bytes()


def test_an_export_that_answers_differently_leaves_nothing(recorded, out, monkeypatch):
    monkeypatch.setattr(network_graph, "_GATES", [0, 1, 2, 3])
    with pytest.raises(ExportError, match="a probability differs by"):
        export_session(recorded("bilstm"), "onnx", out / "deep" / "onnx")
    assert not list(out.iterdir())


def test_a_script_that_fails_says_why(recorded, out, monkeypatch):
    monkeypatch.setattr(
        onnx_folder, "word_rules", lambda assets: token_rules.word_rules(assets) | {"token": "("}
    )
    with pytest.raises(ExportError, match=r"The exported script fails.*missing \)"):
        export_session(recorded("bilstm"), "onnx", out / "onnx")
    assert not list(out.iterdir())


def test_cancelling_ends_the_conversion_and_leaves_nothing(recorded, out):
    phases = []
    with pytest.raises(CancelledError):
        export_session(
            recorded("transformer"),
            "onnx",
            out / "onnx",
            progress=phases.append,
            cancelled=lambda: len(phases) > 1,
        )
    assert phases[-1] == "Converting the model" and not list(out.iterdir())


@pytest.mark.parametrize(
    ("model", "format", "instead"),
    [("ngram", "onnx", "bundle"), ("hybrid", "hf", "bundle"), ("cnn", "hf", "bundle or onnx")],
)
def test_a_format_that_does_not_fit_names_one_that_does(recorded, out, model, format, instead):
    with pytest.raises(SettingsError, match=f"Export it as {instead}.$"):
        export_session(recorded(model), format, out / "x")


@pytest.mark.parametrize("model", ["ngram", "hybrid", "cnn", "bilstm", "transformer"])
def test_a_bundle_predicts_alone_and_holds_nothing_of_the_data(recorded, tmp_path, model):
    session = recorded(model)
    expected = Predictor(session).predict(TEXTS)
    secrets = [*Snapshot(Job(session, tmp_path, str, bool)).texts[:5], session.manifest.fingerprint, "/gone"]
    bundle = tmp_path / "sessions" / "bundle"
    assert export_session(session, "bundle", bundle).check.largest_difference == 0
    shutil.rmtree(session)
    assert textclf.load(bundle).predict(TEXTS) == expected
    assert {path.name for path in bundle.iterdir()} == {"model", "session.json", "textclf-export.json"}
    contents = b"".join(path.read_bytes() for path in bundle.rglob("*") if path.is_file())
    assert not [secret for secret in secrets if secret.encode() in contents]
    for finished in (True, False):
        with pytest.raises(SessionError, match="none in"):
            SessionStore(bundle.parent).open("latest", finished=finished)


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_a_pipeline_gives_the_sessions_labels_and_probabilities(train, tiny_encoder, out, task):
    from transformers import pipeline

    session = train(
        task, model="transformer", encoder=tiny_encoder, max_tokens=16, strip_urls=task == "binary"
    )
    generator = torch.get_rng_state()
    exported = export_session(session, "hf", out / "hf")
    assert torch.equal(generator, torch.get_rng_state())
    classify = pipeline("text-classification", exported.output)
    texts = [text for text in TEXTS if "https" not in text]
    answers = classify(texts, top_k=None, truncation=True, batch_size=4)
    for answer, own in zip(answers, Predictor(session).predict(texts), strict=True):
        assert {each["label"]: each["score"] for each in answer} == pytest.approx(own.probabilities, abs=1e-5)
    notices = " ".join(exported.notices)
    assert ("thresholds" in notices, "strip_urls" in notices) == (task == "multilabel", task == "binary")
    assert not [path for path in (out / "hf").iterdir() if str(tiny_encoder).encode() in path.read_bytes()]
