"""Scoring a session's model on other data."""

import numpy as np

from textclf.analysis.metrics import score
from textclf.data import Dataset, Source, Split, load
from textclf.data.arrays import to_arrow
from textclf.edits.finding import with_class_edits, with_edits
from textclf.edits.records import EditLog
from textclf.errors import DataError
from textclf.evaluating.mistakes import ErrorQuery, SplitReview
from textclf.evaluating.thresholding import Thresholds
from textclf.phrases import counted, listing
from textclf.prediction import Predictor
from textclf.sessions.result import Result, read_result
from textclf.sessions.rows import ScoredRows, trained_hashes
from textclf.sessions.session import Session
from textclf.sessions.store import SessionStore


def evaluate_on(
    session: Session,
    store: SessionStore,
    data: Source | Dataset,
    device: str = "auto",
    errors: ErrorQuery | None = None,
) -> Result:
    """The session's result with `test` scored on `data`: its test split if it has one, else all of it."""
    predictor = Predictor(session, device=device)
    dataset = load(data, like=predictor.reading) if isinstance(data, Source) else data
    edited = with_edits(dataset, store).edited
    dataset = with_class_edits(dataset, EditLog.parse(session.saved_edits(), session.name))
    notices = list(dataset.notices)
    chosen = dataset.labelled & (dataset.origin == Split.TEST)
    if not chosen.any():
        chosen = dataset.labelled
    elif chosen.sum() < dataset.labelled.sum():
        notices.append(f"Scored on the test split of {dataset.name}; --split chooses another.")
    [rows] = chosen.nonzero()
    if not len(rows):
        raise DataError(
            "No labels", f"{dataset.name} has no labelled rows", "Choose the column with --label."
        )
    truth = predictor.card.decision.problem.truth(dataset, rows)
    if unseen := truth.labels[len(predictor.labels) :]:
        notices.append(f"The model never saw {listing(unseen)}: those rows count as errors.")
    texts = dataset.texts.take(to_arrow(rows))
    scored = ScoredRows(texts, truth, predictor.predict_proba(texts))
    scores = score(predictor.card.decision, scored.probabilities, truth)
    if unseen and not any(scores.per_class[label].support for label in predictor.labels):
        cause = f"the data has {listing(unseen)}, and the model has {listing(predictor.labels)}"
        raise DataError("No label in common", cause, "Check the label column, or rename its labels.")
    learned = trained_hashes(session, predictor.card.learned_validation)
    if trained := int(np.isin(dataset.hashes[rows], learned).sum()):
        notices.append(f"The model was trained on {trained:,} of these {counted(len(rows), 'row')}.")
    if warning := scores.warning():
        notices.append(warning)
    if edited:
        notices.append(
            f"Rows are scored on their original labels, not with the edits in {edited.file}. "
            "To score with those, write the data out with `edits --output`."
        )
    thresholds = Thresholds(session).report(test=scored) if session.thresholds_file.exists() else None
    changes = {"test": scores, "test_original": None, "trained_rows": trained, "thresholds": thresholds}
    result = read_result(session).model_copy(update=changes | {"notices": notices})
    return errors.added_to(result, SplitReview(predictor.card.decision, scored)) if errors else result
