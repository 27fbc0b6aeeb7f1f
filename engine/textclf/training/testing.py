"""Scoring a run's saved model on its test split, which is first looked at here, once every choice is made."""

from collections.abc import Iterator

import numpy as np

from textclf.analysis.metrics import score
from textclf.analysis.scores import Scores
from textclf.data import Split
from textclf.data.arrays import to_arrow
from textclf.prediction import Model, trained_model
from textclf.sessions.events import Event, Notice, Phase, Tested
from textclf.sessions.rows import save_predictions
from textclf.sessions.session import Session
from textclf.settings import Settings
from textclf.training.plan import Plan


def final_scores(session: Session, plan: Plan, settings: Settings, validation: Scores) -> Iterator[Event]:
    headline = validation
    if len(plan.splits.rows(Split.TEST)):
        yield Phase(name="Testing")
        yield (tested := _score_test_split(session, plan, settings))
        headline = tested.scores
    if warning := headline.warning():
        yield Notice(text=warning)


def _score_test_split(session: Session, plan: Plan, settings: Settings) -> Tested:
    texts, truth = plan.rows_of(Split.TEST)
    model = trained_model(session, settings.device, settings.threads)
    probabilities = model.predict_proba(texts, cache=True)
    save_predictions(session.predictions_file("test"), texts, truth, probabilities)
    scores = score(model.decision, probabilities, truth)
    return Tested(scores=scores, original=_on_original_labels(model, plan))


def _on_original_labels(model: Model, plan: Plan) -> Scores | None:
    """Editing test labels toward a model's answers flatters it, so the unedited rows are scored too."""
    edited, splits = plan.dataset.edited, plan.splits
    if not (edited and splits.unedited):
        return None
    before, now = splits.unedited.rows(Split.TEST), splits.rows(Split.TEST)
    if np.array_equal(edited.renamed.targets[before], plan.dataset.targets[now]):
        return None
    probabilities = model.predict_proba(edited.source.texts.take(to_arrow(before)), cache=True)
    return score(model.decision, probabilities, plan.problem.truth(edited.renamed, before))
