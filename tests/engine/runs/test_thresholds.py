"""Saved thresholds: how predictions follow them, and that they end with their checkpoint."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pytest

from textclf.data import RowWriter
from textclf.errors import SessionError
from textclf.prediction import Predictor
from textclf.sessions import Session
from textclf.sessions.checkpoint import Checkpoint, publish_checkpoint, read_checkpoint
from textclf.sessions.thresholds import OUTDATED, SavedThresholds, write_thresholds

EXAMPLE = Path(__file__).parents[3] / "sessions" / "example"
TEXTS = ["I was charged twice on my card for this invoice", "the"]


@pytest.fixture
def session(tmp_path):
    return Session(shutil.copytree(EXAMPLE, tmp_path / "example"))


def save(session, value):
    checkpoint = read_checkpoint(session)
    thresholds = dict.fromkeys(checkpoint.card.decision.problem.labels, value)
    write_thresholds(session, SavedThresholds(checkpoint=checkpoint.digest(), thresholds=thresholds))


def test_a_predictor_follows_saved_thresholds_and_abstains(session, tmp_path):
    predictor = Predictor(session)
    sure, unsure = predictor.predict(TEXTS)
    save(session, (sure.confidence + unsure.confidence) / 2)
    assert predictor.refresh() and not predictor.refresh()
    assert predictor.card.decision.thresholds is None
    assert predictor.predict(TEXTS) == [sure, unsure.model_copy(update={"label": None})]
    with RowWriter(tmp_path / "out.jsonl") as writer:
        writer.write(predictor.answer(TEXTS).beside(pa.table({"text": TEXTS})))
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    assert [json.loads(line)["prediction"] for line in lines] == [sure.label, None]
    write_thresholds(session, None)
    assert predictor.refresh() and predictor.predict(TEXTS) == [sure, unsure]


def test_thresholds_end_with_their_checkpoint_and_every_answer_says_so(session):
    save(session, 1.0)
    predictor, old = Predictor(session), read_checkpoint(session)
    publish_checkpoint(session, Checkpoint(old.card, {name: w * 2 for name, w in old.weights.items()}))
    assert predictor.refresh() and predictor.decision.thresholds is None
    assert [answer.warning for answer in predictor.predict(TEXTS)] == [OUTDATED] * 2


def test_a_damaged_file_is_an_error_and_not_a_model_without_thresholds(session):
    session.thresholds_file.write_text("{")
    with pytest.raises(SessionError, match="--clear"):
        Predictor(session)
