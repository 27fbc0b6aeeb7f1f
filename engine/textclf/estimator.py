"""Any of the models as a scikit-learn classifier. It trains in memory and makes no session."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted

from textclf.analysis.problem import Floats, Targets
from textclf.data.memory import as_texts, from_targets
from textclf.label_coding import LabelCoding
from textclf.prediction import Model
from textclf.sessions.events import EpochEnded
from textclf.settings import DEFAULT_MODEL, choose_settings
from textclf.training.fitting import Fitting
from textclf.training.plan import Plan


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies raw texts. `settings` are those of the train command, such as `epochs=3`.

    After `fit`, `classes_` names the columns of `predict_proba`, `settings_` has every setting as decided,
    and `validation_` has the scores on the rows that were held out to calibrate.
    """

    def __init__(self, model: str | None = DEFAULT_MODEL, **settings: Any) -> None:
        self.model = model
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"model": self.model, **self._settings}

    def set_params(self, **params: Any) -> Self:
        self.model = params.pop("model", self.model)
        self._settings = self._settings | params
        return self

    def fit(self, X: Iterable[str], y: Any) -> Self:
        choices = self.get_params() | {"test_share": 0}
        if self._settings.get("recipe") and self.model == DEFAULT_MODEL:
            choices["model"] = None  # A recipe brings its own.
        if isinstance(choices.get("positive"), bool | np.generic):
            choices["positive"] = str(choices["positive"])
        settings = choose_settings(choices)
        coding, targets = LabelCoding.of(y)
        plan = Plan.make(from_targets(as_texts(X), coding.names, targets), settings)
        fitting = Fitting(plan, settings, saving=False)
        best = [event for event in fitting.events() if isinstance(event, EpochEnded) and event.best][-1]
        assert fitting.checkpoint
        self._coding, self._checkpoint, self._assets = coding, fitting.checkpoint, fitting.learner.assets()
        # The model has no output for a label that no training row has.
        self._learned = np.flatnonzero(np.isin(coding.names, plan.problem.labels))
        self._loaded: Model | None = None
        self.classes_, self.validation_ = coding.classes, best.validation
        self.settings_ = self._checkpoint.card.settings
        self._model()
        return self

    def predict(self, X: Iterable[str]) -> Any:
        """Labels in the type and form that `fit` was given."""
        model = self._model()
        answers = model.decision.answers(model.predict_proba(as_texts(X)))
        return self._coding.decode(self._learned[answers] if answers.ndim == 1 else self._widened(answers))

    def predict_proba(self, X: Iterable[str]) -> Floats:
        return self._widened(self._model().predict_proba(as_texts(X)))

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """Accuracy. For multi-label, the share of rows with every label right."""
        answers = self.predict(X)
        if not isinstance(answers, list):
            return float(accuracy_score(y, answers, sample_weight=sample_weight))
        right = [set(answer) == set(truth) for answer, truth in zip(answers, y, strict=True)]
        return float(np.average(right, weights=sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        tags.classifier_tags.multi_label = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_loaded": None}

    def _model(self) -> Model:
        check_is_fitted(self)
        if self._loaded is None:
            self._loaded = Model(
                self._checkpoint, self._assets, self.settings_.device, self.settings_.threads
            )
        return self._loaded

    def _widened(self, columns: Targets) -> Targets:
        if len(self._learned) == len(self.classes_):
            return columns
        every = np.zeros((len(columns), len(self.classes_)), columns.dtype)
        every[:, self._learned] = columns
        return every
