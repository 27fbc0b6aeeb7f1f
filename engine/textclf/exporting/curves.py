"""The training curves as one table. Its cells are numbers and our own words, so a spreadsheet runs none."""

import csv
import math
from typing import Any

from textclf.errors import SessionError
from textclf.exporting.job import Job
from textclf.sessions import Timeline
from textclf.sessions.events import EpochEnded, Progress

_SCORES = ("accuracy", "macro_f1", "micro_f1", "roc_auc", "average_precision")
COLUMNS = (
    *("kind", "epoch", "step", "seconds", "train_loss", "train_accuracy", "learning_rate", "rows_per_second"),
    *(f"validation_{name}" for name in ("loss", *_SCORES)),
    "best",
)


def write_curves(job: Job) -> None:
    run = Timeline(job.session).view()
    if not (run.started and (run.progress or run.epochs)):
        raise SessionError("No curves", f"{job.session.name} is {run.state}, with no step done")
    rows = [_epoch_row(epoch, epoch is run.best) for epoch in run.epochs]
    rows += [_step_row(report, run.started.steps_per_epoch) for report in run.progress]
    with job.path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)


def _epoch_row(epoch: EpochEnded, best: bool) -> dict[str, Any]:
    own = epoch.model_dump(include=set(COLUMNS))
    scores = {f"validation_{name}": getattr(epoch.validation, name) for name in _SCORES}
    return own | scores | {"best": int(best)}


def _step_row(report: Progress, steps_per_epoch: int) -> dict[str, Any]:
    return {
        "kind": "step",
        "epoch": math.ceil(report.step / steps_per_epoch),
        "step": report.step,
        "seconds": report.seconds,
        "train_loss": report.loss,
        "train_accuracy": report.accuracy,
        "learning_rate": report.learning_rate,
        "rows_per_second": report.rows / report.seconds if report.seconds else None,
    }


def _cell(value: object) -> object:
    return None if isinstance(value, float) and not math.isfinite(value) else value
