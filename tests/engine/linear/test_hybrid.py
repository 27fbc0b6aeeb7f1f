import os
import pickle
import shutil
from pathlib import Path

import numpy as np

import textclf
from textclf.encoders import SentenceEmbedder
from topics import topic_rows

TEXTS, LABELS = map(list, zip(*topic_rows(), strict=True))


def test_a_session_needs_no_encoder_folder_and_a_second_run_embeds_nothing(
    tiny_encoder, tmp_path, monkeypatch
):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    first = textclf.train(TEXTS, LABELS, model="hybrid", encoder=str(encoder))
    with monkeypatch.context() as patch:
        patch.delattr(SentenceEmbedder, "embed")
        second = textclf.train(TEXTS, LABELS, model="hybrid", encoder=str(encoder))
    assert first.test == second.test and first.test.accuracy > 0.9
    shutil.rmtree(encoder)
    known, strange = textclf.load().predict(["refund my card", "ЖЖ"])
    assert (known.label, known.warning) == ("billing", None)
    assert strange.warning


def test_the_embedding_alone_can_carry_the_answer_and_nothing_is_left_on_disk(tiny_encoder):
    settings = {"encoder": str(tiny_encoder), "max_features": 1, "encoder_weight": 20}
    classifier = textclf.TextClassifier("hybrid", **settings).fit(TEXTS[:200], LABELS[:200])
    assert textclf.TextClassifier("ngram", max_features=1).fit(TEXTS, LABELS).score(TEXTS, LABELS) < 0.5
    assert classifier.score(TEXTS[200:], LABELS[200:]) > 0.7
    copy = pickle.loads(pickle.dumps(classifier))
    np.testing.assert_array_equal(copy.predict_proba(TEXTS[:5]), classifier.predict_proba(TEXTS[:5]))
    assert not list(Path(os.environ["XDG_CACHE_HOME"]).iterdir())
