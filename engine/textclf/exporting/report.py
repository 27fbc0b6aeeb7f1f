"""A run on one page, which needs no network and runs no script."""

import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow.compute as pc

from textclf.data.arrays import to_numpy
from textclf.errors import SessionError
from textclf.evaluating.mistakes import SplitReview
from textclf.exporting.figures import confusion_matrix, ranking_charts, training_charts
from textclf.exporting.job import Job
from textclf.exporting.templating import render
from textclf.sessions import RunView, Session, Timeline, read_result
from textclf.sessions.checkpoint import read_card
from textclf.sessions.events import SplitName
from textclf.settings import as_typed, describe_settings

MOST_ERRORS = 30
MOST_PAIRS = 15


def write_report(job: Job) -> None:
    job.begin("Reading the scores")
    session = job.session
    run, result = Timeline(session).view(), read_result(session)
    split: SplitName = "test" if result.test else "validation"
    scores, review = result.test or result.validation, None
    if scores:
        try:
            review = SplitReview.of(session, split)
        except SessionError as error:
            job.notices.append(f"The report lists no errors. {error}")
    if session.is_running():
        job.notices.append("The run goes on, and the report shows it as it is now.")
    job.begin("Drawing the report")
    page = render(
        "report.html",
        name=session.name,
        manifest=session.manifest,
        created=datetime.fromtimestamp(session.manifest.created, UTC),
        run=run,
        result=result,
        notices=[*result.notices, *job.notices],
        split=split,
        scores=scores,
        training_charts=training_charts(run),
        matrix=confusion_matrix(scores) if scores and scores.confusion else None,
        pairs=scores.confused_pairs()[:MOST_PAIRS] if scores else [],
        review=_findings(review, scores.positive) if scores and review else None,
        reading=_reading(session),
        settings=_settings(session, run),
        width=_width,
    )
    job.path.write_text(page, "utf-8")


def _findings(review: SplitReview, positive: str | None) -> dict[str, Any]:
    errors = review.find()
    return {
        "charts": ranking_charts(review.curves(positive)),
        "wrong": len(errors),
        "worst": errors.first(MOST_ERRORS),
        "lengths": np.percentile(to_numpy(pc.utf8_length(review.rows.texts)), [50, 100]).astype(int).tolist(),
    }


def _reading(session: Session) -> list[tuple[str, str]]:
    with suppress(SessionError):  # It is saved with the model.
        return read_card(session).reading.describe()
    return []


def _settings(session: Session, run: RunView) -> dict[str, list[tuple[str, str, bool]]]:
    """By group: each one's name, its value, and whether it was chosen."""
    chosen = session.manifest.settings
    values = (run.started.settings if run.started else {}) | chosen
    groups = {"Run": [(name, chosen[name], True) for name in ("model", "recipe") if chosen.get(name)]}
    for info in describe_settings(chosen["model"], chosen.get("recipe")):
        value = as_typed(values.get(info.name, info.default))
        groups.setdefault(info.group, []).append((info.name, value, info.name in chosen))
    return groups


def _width(text: str) -> float:
    """Roughly, in ems: SVG cannot lay text out by itself."""
    return sum(
        1.05 if unicodedata.east_asian_width(each) in "WF" else 0.7 if each.isupper() else 0.56
        for each in text
    )
