"""Writing the data out as edited, with the source's other columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from textclf.data import Dataset, RowWriter, Source, Split, hash_texts, stream_rows
from textclf.data.arrays import Indices, strings, to_arrow
from textclf.errors import DataError
from textclf.sessions.store import PathLike

SEPARATORS = "|;,"


def export_corrected(dataset: Dataset, output: PathLike, *, force: bool = False) -> int:
    """Returns the number of rows written. Splits that the source gave are kept, in a column."""
    source = dataset.unedited
    if source.source is None:
        raise DataError("No source", "texts in memory have no file to correct")
    kept = dataset.edited.rows if dataset.edited else np.arange(len(dataset))
    place_of = np.full(len(source), -1)
    place_of[kept] = np.arange(len(kept))
    with RowWriter(str(output), source.source, force=force) as writer:
        for table, rows in _source_rows(source, source.source):
            wanted = place_of[rows] >= 0
            writer.write(_corrected(table.filter(to_arrow(wanted)), dataset, place_of[rows][wanted]))
    return len(dataset)


def _source_rows(dataset: Dataset, source: Source) -> Iterator[tuple[Any, Indices]]:
    """The files' own rows, less those that reading left out, and their places in the data."""
    hashes, done = dataset.hashes.tolist(), 0
    for batch in stream_rows(source, like=dataset.reading):
        first, used = done, []
        for place, text in enumerate(hash_texts(batch.texts).tolist()):
            if done < len(hashes) and text == hashes[done]:
                used.append(place)
                done += 1
        yield batch.table.take(to_arrow(np.array(used, np.int64))), np.arange(first, done)
    if done < len(hashes):
        raise DataError("The data has changed", f"{dataset.name} is not as it was read", "Open it again.")


def _corrected(table: Any, dataset: Dataset, rows: Indices) -> Any:
    reading = dataset.reading
    columns = dict(zip(table.column_names, table.columns, strict=True))
    own = [name for name in reading.label if name in columns]
    if len(own) != 1:  # A column for each class cannot take a new class, nor say "no label yet".
        columns = {name: column for name, column in columns.items() if name not in own}
    columns[own[0] if len(own) == 1 else _free_name("label", columns)] = _labels(dataset, rows)
    if dataset.origin.any():
        splits = strings([split.name.lower() for split in Split]).take(to_arrow(dataset.origin[rows]))
        columns[reading.split_column or _free_name("split", columns)] = splits
    return pa.table(columns)


def _labels(dataset: Dataset, rows: Indices) -> Any:
    labels = [dataset.label_of(row) or "" for row in rows.tolist()]
    used = "".join(dataset.labels)
    separator = dataset.reading.label_separator or "|"
    if separator in used:
        separator = next((each for each in SEPARATORS if each not in used), "|")
    return strings([label if isinstance(label, str) else separator.join(label) for label in labels])


def _free_name(name: str, taken: dict[str, Any]) -> str:
    while name in taken:
        name = f"corrected_{name}"
    return name
