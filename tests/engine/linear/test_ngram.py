import os
import random
import subprocess
import sys

import numpy as np
import pytest
from numba.core.caching import FunctionCache

import textclf
from textclf import TextClassifier
from textclf.data import from_memory
from textclf.errors import DataError, SessionError
from textclf.linear import compiling, solver, words
from textclf.linear.storage import FEATURES_FILE
from textclf.prediction import Model
from textclf.sessions.events import EpochEnded, Progress, Refitted, Started
from textclf.settings import choose_settings
from textclf.training.fitting import Fitting
from textclf.training.plan import Plan
from topics import FILLER, TOPICS, topic_rows

TEXTS, LABELS = map(list, zip(*topic_rows(), strict=True))


def fitting_for(texts=TEXTS, labels=LABELS, **choices):
    settings = choose_settings({"model": "ngram"} | choices)
    return Fitting(Plan.make(from_memory(texts, labels), settings), settings)


def many_classes(classes=40, rows=600):
    rng = random.Random(0)
    labels = [row % classes for row in range(rows)]
    return [" ".join([f"w{label}x", *rng.choices(FILLER, k=6)]) for label in labels], labels


@pytest.mark.parametrize("topics", [("billing", "login"), tuple(TOPICS)])
def test_a_session_learns_and_answers(topics):
    result = textclf.train(*zip(*topic_rows(topics=topics), strict=True), model="ngram")
    assert result.test.accuracy > 0.9
    known, inflected, empty, strange = textclf.load().predict(["my refund", "the passwords", "", "ЖЖ"])
    assert (known.label, known.warning, inflected.label) == ("billing", None, "login")
    assert empty.warning and strange.warning
    assert sum(strange.probabilities.values()) == pytest.approx(1)


def test_multi_label():
    rng = random.Random(0)
    labels = [[topic for topic in TOPICS if rng.random() < 0.4] for _ in range(400)]
    texts = [
        " ".join([*rng.choices(FILLER, k=4), *(w for t in row for w in rng.sample(TOPICS[t].split(), 2))])
        for row in labels
    ]
    assert textclf.train(texts, labels, model="ngram").test.macro_f1 > 0.9
    assert textclf.load().predict(["late parcel and a card fee"])[0].label == ["billing", "delivery"]


def test_events_draw_curves_and_say_what_was_decided():
    events = list(fitting_for(epochs=3).events())
    [started] = [event for event in events if isinstance(event, Started)]
    reports = [event for event in events if isinstance(event, Progress)]
    assert (started.settings["epochs"], started.settings["patience"]) == (3, 0)
    assert [report.step for report in reports] == list(range(1, 3 * started.steps_per_epoch + 1))
    assert reports[-1].loss < reports[0].loss / 2
    assert [event.epoch for event in events if isinstance(event, EpochEnded)] == [1, 2, 3]
    assert isinstance(events[-1], Refitted)


def test_a_stopped_run_keeps_the_model_that_validation_scored():
    fitting = fitting_for()
    for event in fitting.events():
        fitting.stopped |= isinstance(event, Progress) and event.step == 2
    assert fitting.cut_short and not fitting.checkpoint.card.learned_validation
    saved = Model(fitting.checkpoint, fitting.learner.assets()).predict_proba(fitting.validation_texts)
    np.testing.assert_allclose(saved, fitting.validation_probabilities, atol=0.01)


def test_validation_labels_are_learned_only_after_they_are_scored():
    rng = random.Random(0)
    texts = ["".join(rng.choices("abcdefghijklmnop", k=12)) for _ in range(400)]
    labels = [rng.choice("xy") for _ in texts]  # They can be remembered, and never foreseen.
    classifier = TextClassifier("ngram", validation_share=0.5).fit(texts, labels)
    assert classifier.validation_.accuracy < 0.62
    assert classifier.score(texts, labels) > 0.98


def test_the_same_model_at_any_thread_count_and_the_same_answer_in_any_batch(monkeypatch):
    monkeypatch.setattr(words, "BLOCK_BYTES", (500, 4000))
    monkeypatch.setattr(solver, "THREADED_READS", 0)
    texts, labels = many_classes()
    texts[::7] = [f"{text} 北京 é👍" for text in texts[::7]]
    one, three = (TextClassifier("ngram", threads=threads).fit(texts, labels) for threads in (1, 3))
    together = one.predict_proba(texts)
    np.testing.assert_array_equal(together, three.predict_proba(texts))
    np.testing.assert_array_equal(
        together[:9], np.vstack([three.predict_proba([text]) for text in texts[:9]])
    )
    assert one.score(texts, labels) == 1
    assert (TextClassifier("ngram", seed=1).fit(texts, labels).predict_proba(texts) != together).any()


def test_word_order_is_learned_in_a_script_without_spaces():
    rng = random.Random(0)
    labels = ["上海", "海上"] * 100
    texts = [
        "".join([*rng.choices("我们在这里的人", k=3), label, *rng.choices("很好大小", k=2)])
        for label in labels
    ]
    assert (
        TextClassifier("ngram").fit(texts, labels).predict(["他去上海了", "他去海上了"]).tolist()
        == labels[:2]
    )


def test_class_weights_raise_the_recall_of_a_rare_class():
    rng = random.Random(0)
    labels = np.array([rng.random() < 0.08 for _ in range(3000)])
    texts = [
        " ".join([*rng.choices(FILLER, k=5), "hint" if rng.random() < 0.2 + 0.7 * y else ""]) for y in labels
    ]
    plain, weighted = (
        TextClassifier("ngram", class_weights=weigh, cost=0.05)
        .fit(texts[:2000], labels[:2000])
        .predict(texts[2000:])
        for weigh in (False, True)
    )
    assert weighted[labels[2000:]].mean() > plain[labels[2000:]].mean() + 0.3


@pytest.mark.parametrize("settings", [{}, {"char_ngrams": 0}, {"max_features": 60}])
def test_twenty_rows_and_one_enormous_text(settings):
    texts = [*TEXTS[:20], "parcel late " * 200_000 + "x" * 100_000]
    classifier = TextClassifier("ngram", **settings).fit(texts, [*LABELS[:20], "delivery"])
    assert classifier.score(TEXTS[:20], LABELS[:20]) >= 0.8
    assert classifier.predict_proba([]).shape == (0, 3)


def test_cleaning_that_leaves_nothing_is_an_error():
    with pytest.raises(DataError, match="Cleaning leaves no text"):
        TextClassifier("ngram", digits="drop").fit([str(number) for number in range(20)], [0, 1] * 10)


def test_features_that_do_not_match_the_weights_are_reported_as_damage():
    textclf.train(TEXTS[:30], LABELS[:30], model="ngram", name="small")
    textclf.train(TEXTS, LABELS, model="ngram", name="large")
    small, large = (textclf.load(name).session.model_folder / FEATURES_FILE for name in ("small", "large"))
    small.write_bytes(large.read_bytes())
    with pytest.raises(SessionError, match="Damaged session"):
        textclf.load("small")


def test_a_fresh_process_imports_nothing_heavy(topics_csv):
    textclf.train(topics_csv, model="ngram")
    textclf.load().predict(["é"])  # Now every kernel is cached.
    script = (
        "import sys, textclf; textclf.train(sys.argv[1], model='ngram');"
        "print(textclf.load().predict(['refund é'])[0].label,"
        "*{'torch', 'sklearn', 'pandas', 'scipy.linalg'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, topics_csv], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["billing"]


def double(number):
    return 2 * number


def test_a_kernel_runs_with_nowhere_to_cache_it():
    homeless = {}
    exec(compile("def triple(number): return 3 * number", os.devnull + "/nowhere.py", "exec"), homeless)
    compiled = compiling.kernel(homeless["triple"])
    assert compiling.needs_compiling(compiled)
    assert compiled(2) == 6
    assert not compiling.needs_compiling(compiled)


def test_a_kernel_runs_when_its_cache_cannot_be_written(monkeypatch):
    def refuse(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(FunctionCache, "save_overload", refuse)
    assert compiling.kernel(double)(2) == 4
