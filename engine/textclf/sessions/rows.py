"""The rows that a session keeps: the split that each was in, and the evaluated ones with their scores."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from textclf.analysis.problem import Floats, Problem, Truth
from textclf.data import Dataset, Split, Splits
from textclf.data.arrays import Strings, encode, strings, to_arrow, to_numpy
from textclf.data.spelling import natural_order
from textclf.errors import SessionError
from textclf.sessions.checkpoint import ModelCard
from textclf.sessions.events import SplitName
from textclf.sessions.files import replacing
from textclf.sessions.session import Session
from textclf.sessions.timeline import Timeline


@dataclass(frozen=True, eq=False)
class ScoredRows:
    texts: Strings
    truth: Truth
    probabilities: Floats  # A column for each of the model's labels.


class NoRowsError(SessionError):
    """The session keeps no rows of that split for its checkpoint."""


def save_splits(session: Session, dataset: Dataset, splits: Splits) -> None:
    columns = {"hash": to_arrow(dataset.hashes), "split": to_arrow(splits.membership)}
    _write(session.splits_file, pa.table(columns))


def learned_splits(learned_validation: bool) -> list[Split]:
    return [Split.TRAIN, Split.VALIDATION] if learned_validation else [Split.TRAIN]


def trained_hashes(session: Session, learned_validation: bool) -> NDArray[np.uint64]:
    saved = session.steadily(partial(_read, session.splits_file, {"hash": pa.uint64(), "split": pa.uint8()}))
    learned = np.isin(to_numpy(saved["split"]), learned_splits(learned_validation))
    return to_numpy(saved["hash"]).view(np.uint64)[learned]


def save_predictions(path: Path, texts: Strings, truth: Truth, probabilities: Floats) -> None:
    if truth.targets.ndim == 2:
        offsets = np.concatenate([[0], truth.targets.sum(axis=1).cumsum()])
        names = strings(truth.labels).take(to_arrow(np.nonzero(truth.targets)[1]))
        labels = pa.LargeListArray.from_arrays(to_arrow(offsets), names)
    else:
        labels = strings(truth.labels).take(to_arrow(truth.targets))
    flat = to_arrow(probabilities.astype(np.float32).ravel())
    scores = pa.FixedSizeListArray.from_arrays(flat, probabilities.shape[1])
    _write(path, pa.table({"text": texts, "label": labels, "probabilities": scores}))


def read_predictions(session: Session, split: SplitName, problem: Problem) -> ScoredRows:
    """Validation's are those of the best epoch."""
    path = session.predictions_file(split)
    if not session.steadily(path.exists):
        raise NoRowsError(f"No {split} rows", f"{session.name} has not scored any")
    multilabel = problem.task == "multilabel"
    columns = {
        "text": pa.large_string(),
        "label": pa.large_list(pa.large_string()) if multilabel else pa.large_string(),
        "probabilities": pa.list_(pa.float32(), len(problem.labels)),
    }
    table = session.steadily(partial(_read, path, columns))
    given, scores = table["label"].combine_chunks(), table["probabilities"].combine_chunks().flatten()
    names, codes = encode(given.flatten() if multilabel else given)
    labels = [*problem.labels, *sorted(set(names) - set(problem.labels), key=natural_order)]
    place_of = {label: place for place, label in enumerate(labels)}
    targets = np.array([place_of[name] for name in names], np.int64)[codes]
    if multilabel:
        places, targets = targets, np.zeros((len(table), len(labels)), bool)
        targets[to_numpy(given.value_parent_indices()), places] = True
    probabilities = np.frombuffer(scores.buffers()[1], np.float32, len(scores)).reshape(len(table), -1)
    return ScoredRows(table["text"], Truth(labels, targets), probabilities)


def kept_rows(session: Session, split: SplitName, card: ModelCard) -> ScoredRows:
    """Only if they were scored by this checkpoint: a resumed run leaves its old test rows until it ends."""
    run = Timeline(session).view()
    if not (run.best and run.best.epoch == card.epoch and (run.test or split == "validation")):
        raise NoRowsError(f"No {split} rows", f"{session.name} has not scored any with its checkpoint")
    return read_predictions(session, split, card.decision.problem)


def _read(path: Path, columns: dict[str, pa.DataType]) -> pa.Table:
    """Those columns, of those types and with no gaps."""
    try:
        table = pq.ParquetFile(path).read()
        table = table.select(list(columns)).cast(pa.schema(columns))
        table.validate(full=True)
    except KeyError:
        raise SessionError("Damaged session", f"{path} lacks a column of {', '.join(columns)}") from None
    except (OSError, ValueError, pa.ArrowException) as error:
        raise SessionError("Damaged session", f"{path}: {error}") from None
    if not len(table) or any(column.null_count for column in table.columns):
        raise SessionError("Damaged session", f"{path} has lost rows or cells")
    return table


def _write(path: Path, table: pa.Table) -> None:
    with replacing(path) as scratch:
        pq.write_table(table, scratch, compression="zstd", use_dictionary=False)
