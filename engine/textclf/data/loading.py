"""Reading a source into a Dataset."""

import gzip
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.csv as csv
import pyarrow.parquet as pq

from textclf.data.arrays import strings
from textclf.data.catalog import SAMPLE_PATH
from textclf.data.dataset import Dataset
from textclf.data.reading import Reading
from textclf.data.sampling import stratified_sample
from textclf.data.source import Source
from textclf.data.spelling import natural_order
from textclf.errors import DataError


def load(
    source: Source, *, cancelled: Callable[[], bool] | None = None, like: Reading | None = None
) -> Dataset:
    texts: list[str] = []
    labels: list[Any] = []
    origin: list[int] = []
    for split, names in enumerate((source.data, source.validation, source.test)):
        for name in names:
            path = SAMPLE_PATH if name == "sample" else Path(name)
            if not path.exists():
                raise DataError("No such file", name)
            for file in sorted(path.iterdir()) if path.is_dir() else [path]:
                if ".jsonl" in file.suffixes:
                    with (gzip.open if file.suffix == ".gz" else open)(file, "rt") as lines:
                        rows = [json.loads(line) for line in lines]
                elif file.suffix == ".parquet":
                    rows = pq.read_table(file).to_pylist()
                else:
                    rows = csv.read_csv(file, parse_options=csv.ParseOptions(newlines_in_values=True))
                    rows = rows.to_pylist()
                side = (
                    {"validation": 1, "test": 2}.get(file.name.split(".")[0], 0) if path.is_dir() else split
                )
                for row in rows:
                    text, *rest = row.values()
                    texts.append(text)
                    labels.append(rest[0] if len(rest) == 1 else [k for k, v in row.items() if v == 1])
                    origin.append(side)
    if source.options.limit:
        whole = from_memory(texts, labels)
        kept = stratified_sample(whole.hashes, whole.targets, source.options.limit)
        texts, labels, origin = ([values[i] for i in kept] for values in (texts, labels, origin))
    fields = {"source": source, "name": Path(source.data[0]).name.split(".")[0]}
    return Dataset(**{**vars(from_memory(texts, labels)), **fields, "origin": np.array(origin, np.uint8)})


def preview(source: Source, rows: int = 200) -> Dataset:
    return load(source)


def from_memory(texts: Sequence[str], labels: Sequence[Any]) -> Dataset:
    many = any(isinstance(label, list) for label in labels)
    sets = [[str(name) for name in (label if many else [label])] for label in labels]
    names = tuple(sorted({name for row in sets for name in row}, key=natural_order))
    if many:
        targets = np.array([[name in row for name in names] for row in sets])
    else:
        targets = np.array([names.index(row[0]) for row in sets], np.int32)
    task: Any = "multilabel" if many else "binary" if len(names) == 2 else "multiclass"
    reading = Reading(format="csv", columns=("text", "label"), text=("text",), label=("label",), task=task)
    count = len(texts)
    return Dataset(
        "memory",
        None,
        strings(texts),
        names,
        task,
        targets,
        np.ones(count, bool),
        np.arange(1, count + 1),
        reading,
        np.zeros(count, np.uint8),
    )
