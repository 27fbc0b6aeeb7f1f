import os
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from textclf import TextClassifier
from textclf.errors import DataError, SettingsError
from topics import TOPICS, topic_rows

TEXTS, LABELS = map(list, zip(*topic_rows(), strict=True))
CODES = np.array([list(TOPICS).index(label) for label in LABELS])
FLAGS = np.stack([CODES == 0, CODES < 2, np.zeros(len(CODES), bool)], axis=1)  # No row has the last.


def test_it_is_right_with_no_arguments_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    classifier = TextClassifier().fit(TEXTS, LABELS)
    assert classifier.predict(["a refund please", "parcel late"]).tolist() == ["billing", "delivery"]
    assert list(classifier.validation_.per_class) == classifier.classes_.tolist() == list(TOPICS)
    assert classifier.settings_.model == "ngram"
    for folder in (tmp_path, os.environ["TEXTCLF_SESSIONS"], os.environ["XDG_CACHE_HOME"]):
        assert not list(Path(folder).iterdir())


@pytest.mark.parametrize(
    "classes",
    [
        [10, -1, 2],
        [True, False, False],
        ["yes", "Yes", " yes"],
        ["1", "1.0", "NA"],
        ["", "none", "a,b"],
        [0.5, 1.0, 2.5],
        [1, "1", "x"],
    ],
)
def test_labels_come_back_as_they_were_given(classes):
    labels = [classes[code] for code in CODES]
    classifier = TextClassifier().fit(TEXTS, labels)
    answers = classifier.predict(TEXTS)
    assert [(type(a), a) for a in answers.tolist()] == [(type(label), label) for label in labels]
    assert (classifier.classes_[classifier.predict_proba(TEXTS).argmax(axis=1)] == answers).all()


@pytest.mark.parametrize(
    "shape", [tuple, np.array, pd.Series, pd.DataFrame, lambda values: np.array(values)[:, None], iter]
)
def test_any_column_of_texts_or_labels_will_do(shape):
    classifier = TextClassifier().fit(shape(TEXTS), shape(LABELS))
    assert classifier.predict(shape(TEXTS)).tolist() == LABELS


def test_an_array_keeps_its_type_and_missing_values_are_passed_over():
    assert TextClassifier().fit(TEXTS, CODES.astype(np.uint8)).predict(TEXTS).dtype == np.uint8
    classifier = TextClassifier().fit(pd.Series([None, *TEXTS, "x"]), pd.Series(["login", *LABELS, None]))
    assert classifier.classes_.tolist() == list(TOPICS)
    assert classifier.predict_proba([None, float("nan")]).shape == (2, 3)


@pytest.mark.parametrize(
    "form", [np.array, lambda flags: flags.astype(int).tolist(), pd.DataFrame, sparse.csr_matrix]
)
def test_a_matrix_of_flags_gives_a_matrix_of_flags(form):
    classifier = TextClassifier().fit(TEXTS, form(FLAGS))
    answers = classifier.predict(TEXTS)
    assert sparse.issparse(answers) == (form is sparse.csr_matrix)
    assert answers.shape == FLAGS.shape and classifier.score(TEXTS, form(FLAGS)) > 0.95
    assert classifier.classes_.tolist() == [0, 1, 2]
    assert not classifier.predict_proba(TEXTS)[:, 2].any()


def test_lists_of_labels_give_lists_of_labels():
    labels = [[[7, 3], {3}, []][code] for code in CODES]
    classifier = TextClassifier().fit(TEXTS, labels)
    assert classifier.predict(TEXTS[:3]) == [[3, 7], [3], []]
    assert classifier.score(TEXTS, labels) > 0.95


def test_it_works_in_scikit_learn():
    classifier = TextClassifier(epochs=2)
    assert is_classifier(classifier) and "epochs=2" in repr(classifier)
    assert clone(classifier).get_params() == {"model": "ngram", "epochs": 2}
    pipeline = make_pipeline(FunctionTransformer(lambda texts: [text.upper() for text in texts]), classifier)
    assert cross_val_score(pipeline, TEXTS, LABELS, cv=3, scoring="roc_auc_ovr").min() > 0.95
    assert (
        cross_val_predict(classifier, TEXTS, CODES, method="predict_proba").argmax(1) == CODES
    ).mean() > 0.9
    search = GridSearchCV(pipeline, {"textclassifier__max_features": [2, 5000]}, cv=2).fit(TEXTS, LABELS)
    assert search.best_estimator_[-1].settings_.max_features == 5000
    assert classifier.get_params() == {"model": "ngram", "epochs": 2}


@pytest.mark.parametrize("settings", [{}, {"model": "cnn", "epochs": 3}])
def test_any_model_survives_pickling(settings):
    classifier = TextClassifier(**settings).fit(TEXTS, CODES)
    copy = pickle.loads(pickle.dumps(classifier))
    np.testing.assert_array_equal(copy.predict_proba(TEXTS), classifier.predict_proba(TEXTS))
    assert copy.score(TEXTS, CODES) > 0.9


def test_the_positive_class_is_named_as_it_was_given():
    assert TextClassifier(positive=False).fit(TEXTS, CODES == 0).validation_.positive == "False"


def test_mistakes_are_explained():
    with pytest.raises(NotFittedError):
        TextClassifier().predict(TEXTS)
    with pytest.raises(SettingsError, match="Did you mean epochs"):
        TextClassifier(epoch=2).fit(TEXTS, LABELS)
    for texts, labels, message in [
        (TEXTS, LABELS[1:], "differ in number"),
        (TEXTS, ["same"] * len(TEXTS), "Only one class"),
        ([], [], "No labels"),
        ("one text", LABELS, "not a sequence"),
        (CODES, LABELS, "Not a text"),
        (TEXTS, FLAGS * 2, "other than 0 and 1"),
    ]:
        with pytest.raises(DataError, match=message):
            TextClassifier().fit(texts, labels)
