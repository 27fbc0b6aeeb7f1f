"""Answers as columns beside the input's own."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from textclf.analysis.problem import Problem
from textclf.data import RowBatch
from textclf.data.arrays import strings, to_arrow
from textclf.sessions.events import Prediction

LABEL_SEPARATOR = "|"


def batch_of(texts: list[str]) -> RowBatch:
    return RowBatch(texts, pa.table({"text": strings(texts)}))


def with_answers(table: pa.Table, predictions: Sequence[Prediction], problem: Problem) -> pa.Table:
    """A name that the input already has, as an earlier output does, gets a number."""
    labels = [
        each.label if isinstance(each.label, str) else LABEL_SEPARATOR.join(each.label)
        for each in predictions
    ]
    probabilities = np.array([list(each.probabilities.values()) for each in predictions])
    columns = {
        "prediction": strings(labels),
        "confidence": to_arrow(np.array([each.confidence for each in predictions])),
        **{
            f"p_{label}": to_arrow(column)
            for label, column in zip(
                problem.labels, probabilities.reshape(-1, len(problem.labels)).T, strict=True
            )
        },
        "warning": strings([each.warning or "" for each in predictions]),
    }
    taken, suffix, number = set(table.column_names), "", 1
    while any(name + suffix in taken for name in columns):
        number += 1
        suffix = f"_{number}"
    names = [*table.column_names, *(name + suffix for name in columns)]
    return pa.table([*table.columns, *columns.values()], names=names)
