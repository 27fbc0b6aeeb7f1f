"""Whole runs of the networks on tiny data."""

import random
import threading

import numpy as np
import pytest
import torch

import textclf
from textclf.settings import RECIPES
from textclf.training.step import Stepper
from topics import TOPICS, topic_rows, write_rows

QUICK = {"threads": 1, "epochs": 5, "embedding_size": 16, "hidden_size": 12, "learning_rate": 0.02}
PROBES = ["my invoice please", "the parcel is late", "password reset again"]


def train(rows, **choices):
    return textclf.train([text for text, _ in rows], [label for _, label in rows], **QUICK | choices)


@pytest.mark.parametrize("model", ["lstm", "bilstm", "cnn"])
def test_each_network_learns_and_answers_alike_in_any_batch(model):
    result = train(topic_rows(), model=model)
    assert result.test.accuracy >= 0.9
    predictor = textclf.load(result)
    assert [answer.label for answer in predictor.predict(PROBES)] == list(TOPICS)
    texts = [*PROBES, "", "fee", "zzz", "box " * 400]
    alone = np.vstack([predictor.predict_proba([text]) for text in texts])
    assert np.abs(predictor.predict_proba(texts) - alone).max() < 1e-5
    assert [bool(answer.warning) for answer in predictor.predict(texts[3:6])] == [True, False, True]


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_recipe_runs_all_its_epochs(recipe, topics_csv, tmp_path):
    choices = {}
    if "vectors" in RECIPES[recipe].settings:
        words = " ".join(TOPICS.values()).split()
        (tmp_path / "v.txt").write_text("".join(f"{word} {i // 8} {i % 3}\n" for i, word in enumerate(words)))
        choices = {"vectors": tmp_path / "v.txt"}
    result = textclf.train(topics_csv, recipe=recipe, threads=1, **choices)
    run = textclf.sessions.Timeline(textclf.load(result).session).view()
    assert len(run.epochs) == RECIPES[recipe].settings["epochs"]
    assert run.epochs[-1].train_loss < run.epochs[0].train_loss


def test_a_binary_task_has_one_logit_for_the_stated_class():
    rows = topic_rows(topics=("billing", "login", "login"))
    assert train(rows, model="cnn", epochs=1).test.positive == "billing"
    result = train(rows, model="cnn", positive="LOGIN", class_weights=True)
    assert result.test.positive == "login"
    assert result.test.roc_auc > 0.95
    assert textclf.load(result).decision.problem.outputs == 1


def test_a_multilabel_task_gives_any_number_of_labels():
    rng, rows = random.Random(0), []
    for _ in range(400):
        topics = rng.sample(list(TOPICS), rng.randint(0, 2))
        rows.append(
            (" ".join([f"note {rng.random()}", *(rng.choice(TOPICS[t].split()) for t in topics)]), topics)
        )
    result = train(rows, model="cnn", class_weights=True, epochs=8)
    assert result.test.macro_f1 > 0.9
    answers = textclf.load(result).predict(["note 0.5 invoice parcel", "note 0.5"])
    assert [answer.label for answer in answers] == [["billing", "delivery"], []]


def test_the_seed_alone_decides_the_result_whatever_else_the_process_does():
    choices = {"model": "bilstm", "threads": 2, "hidden_size": 200, "batch_size": 64, "epochs": 2}
    quiet = train(topic_rows(), **choices)
    done = threading.Event()

    def meddle():
        while not done.is_set():
            textclf.load(quiet).predict(PROBES)

    meddler = threading.Thread(target=meddle)
    meddler.start()
    try:
        busy = train(topic_rows(), **choices)
    finally:
        done.set()
        meddler.join()
    first, second, other = (
        textclf.load(result).predict_proba(PROBES)
        for result in (quiet, busy, train(topic_rows(), seed=1, **choices))
    )
    assert (first == second).all()
    assert (first != other).any()


def test_training_leaves_the_callers_generator_alone():
    before = torch.get_rng_state()
    textclf.load(train(topic_rows(), model="bilstm", epochs=1)).predict(PROBES)
    assert torch.equal(torch.get_rng_state(), before)


def test_a_last_batch_of_one_row_passes_batch_norm(tmp_path):
    files = {
        name: write_rows(tmp_path / f"{name}.csv", topic_rows(33, seed=i)) for i, name in enumerate("abc")
    }
    choices = QUICK | {"model": "bilstm", "head_size": 8, "batch_size": 16}
    result = textclf.train(files["a"], validation=files["b"], test=files["c"], **choices)
    assert result.state == "finished"


def test_twenty_rows_are_enough():
    result = train(topic_rows(20, ("billing", "login")), model="bilstm")
    assert result.validation.rows >= 2
    assert result.test.rows >= 2


def test_one_enormous_text_trains_uncut():
    rows = [*topic_rows(90), ("invoice " * 20_000, "billing")]
    assert train(rows, model="bilstm", max_tokens=0, epochs=1).state == "finished"


def test_running_out_of_memory_halves_the_rows_and_keeps_the_result(monkeypatch):
    choices = {
        "model": "cnn",
        "batch_size": 32,
        "optimizer": "sgd",
        "embedding_rate": 0,
        "learning_rate": 0.5,
        "precision": "float32",
    }
    choices |= {"dropout": 0, "word_dropout": 0, "embedding_dropout": 0, "epochs": 2}
    roomy = train(topic_rows(), **choices)
    encode = Stepper._encode

    def encode_in_little_memory(self, rows, shard):
        if shard[0].stop - shard[0].start > 8:
            raise torch.OutOfMemoryError
        return encode(self, rows, shard)

    monkeypatch.setattr(Stepper, "_encode", encode_in_little_memory)
    cramped = train(topic_rows(), **choices)
    assert any("8 rows at a time" in notice for notice in cramped.notices)
    expected = textclf.load(roomy).predict_proba(PROBES)
    assert textclf.load(cramped).predict_proba(PROBES) == pytest.approx(expected, abs=1e-3)
