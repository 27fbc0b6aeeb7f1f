"""What the runner promises, whichever model it drives."""

import shutil
import stat
import time
from pathlib import Path

import pandas
import pyarrow.parquet as pq
import pytest

import textclf
from textclf.data import Source
from textclf.errors import DataError, SessionError, SettingsError, TrainingError
from textclf.prediction import Predictor
from textclf.sessions import Session, SessionStore, Timeline, read_result
from textclf.sessions.checkpoint import publish_checkpoint, read_checkpoint
from textclf.settings import choose_settings
from textclf.training import start_run
from textclf.training.claiming import claim_new
from textclf.training.runner import Runner
from textclf.training.torch_learner import TorchLearner
from topics import topic_rows, write_rows

QUICK = {
    "model": "cnn",
    "threads": 1,
    "epochs": 3,
    "embedding_size": 8,
    "hidden_size": 8,
    "learning_rate": 0.02,
}


@pytest.fixture
def endless_run(topics_csv):
    settings = choose_settings(QUICK | {"epochs": 10**6, "patience": 0})
    return start_run(Source(data=(str(topics_csv),)), settings, SessionStore())


def test_pause_holds_the_run_and_stop_leaves_an_evaluated_model(endless_run, wait_for):
    session = endless_run.session
    wait_for(session, lambda run: run.best)
    assert Predictor(session).predict(["invoice"])[0].label in ("billing", "delivery", "login")
    session.request_pause()
    step = wait_for(session, lambda run: run.state == "paused").step
    time.sleep(0.3)
    assert Timeline(session).view().step == step
    session.request_pause(False)
    wait_for(session, lambda run: run.step > step)
    session.request_stop()
    assert endless_run.wait(60)
    result = read_result(session)
    assert (result.state, session.status().state, result.test.rows) == ("stopped", "stopped", 24)


def test_a_running_session_is_protected(endless_run):
    for change in (endless_run.session.delete, lambda: endless_run.session.rename("other")):
        with pytest.raises(SessionError, match="in use"):
            change()
    with pytest.raises(SessionError, match="in use"):
        textclf.resume(endless_run.session)


def test_the_test_split_influences_nothing(topics_csv, tmp_path):
    honest = write_rows(tmp_path / "a.csv", topic_rows(30, seed=1))
    wrong = write_rows(tmp_path / "b.csv", [(f"{text} novel", "aaa") for text, _ in topic_rows(50, seed=2)])
    first, second = (textclf.train(topics_csv, test=test, **QUICK) for test in (honest, wrong))
    assert first.validation == second.validation
    assert second.test.accuracy == 0
    for name in ("best.safetensors", "text.json"):
        assert Path(first, "model", name).read_bytes() == Path(second, "model", name).read_bytes()


def test_the_best_epoch_is_kept_and_training_stops_early(topics_csv, tmp_path):
    swapped = {"billing": "login", "login": "delivery", "delivery": "billing"}
    validation = write_rows(
        tmp_path / "v.csv", [(text, swapped[label]) for text, label in topic_rows(30, seed=1)]
    )
    result = textclf.train(
        topics_csv, validation=validation, **QUICK | {"epochs": 30, "patience": 2, "metric": "loss"}
    )
    epochs = Timeline(SessionStore().open(result)).view().epochs
    assert len(epochs) == result.best_epoch + 2
    assert result.best_epoch == min(epochs, key=lambda epoch: epoch.validation_loss).epoch
    assert textclf.evaluate(result, validation).test.confusion == result.validation.confusion


def test_a_nan_loss_fails_the_run_and_keeps_the_best_checkpoint(topics_csv, monkeypatch):
    weights = TorchLearner.weights

    def weights_then_poison(learner):
        saved = weights(learner)
        learner._prepared.network.embedding.fill_(float("nan"))
        return saved

    monkeypatch.setattr(TorchLearner, "weights", weights_then_poison)
    with pytest.raises(TrainingError, match="NaN"):
        textclf.train(topics_csv, name="diverged", **QUICK)
    result = textclf.evaluate("diverged")
    assert (result.state, result.best_epoch, result.test.rows) == ("failed", 1, 24)
    assert sum(textclf.load("diverged").predict(["invoice"])[0].probabilities.values()) == pytest.approx(1)


def test_the_runner_needs_only_the_folder(topics_csv):
    session = claim_new(Source(data=(str(topics_csv),)), choose_settings(QUICK), SessionStore()).session
    assert session.status().state == "queued"
    Runner(SessionStore().open(session.name)).run()
    assert read_result(session).test == textclf.train(topics_csv, **QUICK).test


def test_a_session_is_private_and_stands_alone(tmp_path):
    data = write_rows(tmp_path / "data.csv", topic_rows())
    result = textclf.train(data, **QUICK)
    assert stat.S_IMODE(Path(result).stat().st_mode) == 0o700
    data.unlink()
    moved = Path(result).rename(tmp_path / "moved")
    saved = pq.read_table(moved / "test.parquet").to_pydict()
    assert textclf.evaluate(moved).test == result.test
    for ours, theirs in zip(
        textclf.load(moved).predict_proba(saved["text"]), saved["probabilities"], strict=True
    ):
        assert ours == pytest.approx(theirs, abs=1e-5)


def test_evaluating_other_data_matches_labels_and_counts_trained_rows(topics_csv, tmp_path):
    result = textclf.train(topics_csv, **QUICK)
    assert textclf.evaluate(result, topics_csv).trained_rows == 192
    other = write_rows(tmp_path / "o.csv", [("refund invoice fee", "BILLING"), ("a new thing", "sales")])
    evaluated = textclf.evaluate(result, other)
    assert (evaluated.test.accuracy, evaluated.trained_rows) == (0.5, 0)
    with pytest.raises(DataError, match="No label in common"):
        textclf.evaluate(result, ["invoice", "parcel"], [0, 1])


@pytest.mark.parametrize(
    ("choices", "error", "words"),
    [
        ({"learning_rat": 1}, SettingsError, "Did you mean learning_rate"),
        ({"lr": 1}, SettingsError, "Did you mean learning_rate"),
        ({"dropout": 2}, SettingsError, "dropout=2"),
        ({"learning_rate": "nan"}, SettingsError, "learning_rate=nan"),
        ({"model": "lstm", "stride": 2}, SettingsError, "lstm has no stride"),
        ({"device": "cuda:99"}, SettingsError, "No such device: cuda:99"),
        ({"positive": "billing"}, SettingsError, "multiclass"),
        ({"freeze_vectors": True}, SettingsError, "No vectors"),
        ({"vectors": "missing.txt"}, DataError, "missing.txt"),
        ({"classes": ["billing"]}, DataError, "Only one class"),
        ({"name": "../up"}, SessionError, "Bad session name"),
    ],
)
def test_a_bad_request_is_explained_and_leaves_no_session(topics_csv, choices, error, words):
    with pytest.raises(error, match=words):
        textclf.train(topics_csv, **QUICK | choices)
    assert SessionStore().listings() == []


def test_a_recipe_takes_its_own_column_and_classes_unless_the_user_chose(tmp_path):
    flags = [
        (text, int(label == "billing"), int(i % 2 == 0)) for i, (text, label) in enumerate(topic_rows(60))
    ]
    source = Source(data=(str(write_rows(tmp_path / "t.csv", flags, ("text", "toxic", "insult"))),))
    plan = claim_new(source, choose_settings({"recipe": "toxic-bilstm"}), SessionStore()).plan
    assert (plan.problem.task, plan.dataset.reading.label) == ("binary", ("toxic",))

    groups = ["comp.graphics", "rec.autos", "rec.motorcycles", "sci.med", "talk.politics.misc"]
    posts = write_rows(
        tmp_path / "n.csv", [(text, groups[i % 5]) for i, (text, _) in enumerate(topic_rows(60))]
    )
    settings = choose_settings({"recipe": "newsgroups-lstm"})
    assert (
        "rec.autos" not in claim_new(Source(data=(str(posts),)), settings, SessionStore()).plan.problem.labels
    )
    chosen = Source(data=(str(posts),), options={"classes": groups[:2]})
    assert claim_new(chosen, settings, SessionStore()).plan.problem.labels == groups[:2]


def test_a_frames_rows_are_predicted_and_not_its_column_names(topics_csv):
    frame = pandas.read_csv(topics_csv)
    predictor = textclf.load(textclf.train(frame[["text"]], frame["label"]))
    assert [answer.label for answer in predictor.predict(frame[["text"]])] == frame["label"].tolist()
    for misuse in (predictor.predict, textclf.train):
        with pytest.raises(DataError):
            misuse(frame)


def test_a_missing_column_is_never_replaced_unannounced(tmp_path):
    rows = [(text, f"we replied to it on day {i}", label) for i, (text, label) in enumerate(topic_rows())]
    result = textclf.train(write_rows(tmp_path / "a.csv", rows, ("asked", "text", "label")), text="asked")
    with pytest.raises(DataError, match="lacks 'asked'"):
        textclf.evaluate(result, write_rows(tmp_path / "b.csv", [row[1:] for row in rows]))
    renamed = textclf.evaluate(result, write_rows(tmp_path / "c.csv", topic_rows(), ("body", "label")))
    assert any("lacks 'asked'" in notice and "'body'" in notice for notice in renamed.notices)


def test_the_multilabel_baseline_gives_the_commonest_set_of_labels():
    texts = [text for text, _ in topic_rows()]
    labels = [[["a"], ["a"], ["b"], ["b", "c"], ["c"]][index % 5] for index in range(len(texts))]
    baseline = textclf.train(texts, labels).test.baseline
    assert (baseline.label, baseline.accuracy) == (["a"], pytest.approx(0.4, abs=0.05))


def test_a_following_predictor_reads_assets_again_only_for_another_run(tmp_path):
    recorded = Path(__file__).parent / "format-1"
    session = Session(shutil.copytree(recorded / "cnn", tmp_path / "winner"))
    predictor = Predictor(session)
    publish_checkpoint(session, read_checkpoint(session))
    assert predictor.refresh()
    (session.model_folder / "text.json").unlink()
    publish_checkpoint(session, read_checkpoint(session))
    assert predictor.refresh()
    session.path.rename(tmp_path / "loser")
    shutil.copytree(recorded / "ngram", session.path)
    assert predictor.refresh()
    assert predictor.predict(["refund"]) == Predictor(session).predict(["refund"])
