"""Saved thresholds: how predictions follow them, and that they end with their checkpoint."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import textclf
from textclf.analysis.targets import Target
from textclf.data import RowWriter, Source
from textclf.errors import SessionError, SettingsError
from textclf.evaluating.thresholding import NewCheckpointError, Thresholds, change_thresholds
from textclf.prediction import Predictor
from textclf.sessions import Session, SessionStore, read_result
from textclf.sessions.checkpoint import Checkpoint, publish_checkpoint, read_checkpoint
from textclf.sessions.thresholds import OUTDATED, SavedThresholds, write_thresholds
from textclf.settings import choose_settings
from textclf.training import start_run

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
    assert "Damaged thresholds" in read_result(session).notices[-1]
    assert change_thresholds(session, clear=True).state == "trained"


@pytest.mark.parametrize("model", ["ngram", "hybrid", "cnn", "bilstm", "transformer"])
def test_predictions_do_what_the_report_says_for_any_recorded_model(model, tmp_path):
    session = Session(shutil.copytree(Path(__file__).parent / "format-1" / model, tmp_path / model))
    report = change_thresholds(session, Target.of("coverage", 0.5))
    texts = pq.read_table(session.predictions_file("test"))["text"]
    answered = [bool(answer.label) for answer in Predictor(session).predict(texts)]
    assert report.validation.coverage >= 0.5 and report.test.coverage == sum(answered) / len(answered)
    assert "too few validation rows" in report.notices[0]
    assert read_result(session).thresholds == report


def test_test_rows_play_no_part_in_the_choice(session):
    target = Target.of("precision", 0.9)
    before = change_thresholds(session, target, save=False)
    assert before.state == "unsaved" and not session.thresholds_file.exists()
    session.predictions_file("test").unlink()
    after = change_thresholds(session, target)
    assert (after.thresholds, after.test) == (before.thresholds, None)


def test_one_label_changes_alone_and_a_value_needs_no_rows(session):
    before = change_thresholds(session, Target.of("precision", 0.9))
    session.predictions_file("validation").unlink()
    after = change_thresholds(session, Target.of("threshold", 0.25), ["billing"])
    assert after.thresholds == before.thresholds | {"billing": 0.25}
    assert after.targets["account"] == before.targets["account"] != after.targets["billing"]
    with pytest.raises(SessionError, match="No validation rows"):
        change_thresholds(session, Target.of("recall", 0.5))


def test_a_target_out_of_reach_saves_nothing(session):
    weakest = min(read_result(session).validation.per_class.items(), key=lambda pair: pair[1].recall)[0]
    with pytest.raises(SettingsError, match="recall at most"):
        change_thresholds(session, Target.of("recall", 1), [weakest])
    assert not session.thresholds_file.exists()
    assert any("not met" in notice for notice in change_thresholds(session, Target.of("recall", 1)).notices)


def test_a_resume_outdates_them_and_the_result_says_so(topics_csv):
    first = textclf.train(topics_csv, model="cnn", epochs=1, threads=1)
    session = Session(Path(first.session))
    change_thresholds(session, Target.of("threshold", 0.99))
    earlier = Thresholds(session)
    result = textclf.resume(session, epochs=4)
    assert result.best_epoch > 1
    assert (result.thresholds.state, result.thresholds.notices) == ("outdated", [OUTDATED])
    assert textclf.load(session).notice == OUTDATED
    with pytest.raises(NewCheckpointError):
        earlier.save(earlier.saved)


def test_they_are_not_saved_while_the_run_goes_on(topics_csv, wait_for):
    settings = choose_settings({"model": "cnn", "epochs": 1000, "patience": 0, "threads": 1})
    session = start_run(Source(data=(str(topics_csv),)), settings, SessionStore()).session
    wait_for(session, lambda view: view.best)
    with pytest.raises(SessionError, match="is running"):
        change_thresholds(session, Target.of("threshold", 0.5))


def test_a_resumed_run_is_tested_though_they_are_damaged(topics_csv):
    session = Session(Path(textclf.train(topics_csv, model="cnn", epochs=1, threads=1)))
    session.thresholds_file.write_text("{")
    result = textclf.resume(session, epochs=2)
    assert result.state == "finished" and result.test
    assert "Damaged thresholds" in result.notices[-1]
