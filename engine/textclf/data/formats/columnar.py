"""Parquet and Arrow files, with the class names that `datasets` records in them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from textclf.data import names
from textclf.data.arrays import Strings
from textclf.data.files import File, first_bytes, seekable
from textclf.data.formats.table import BATCH_ROWS, Batch, Table, as_cells, numbered
from textclf.data.job import Job
from textclf.data.reading import Reading


def read_columnar(file: File, kind: str, job: Job) -> Table:
    file = seekable(file, job)
    handle = job.cleanup.enter_context(pa.OSFile(bytes(file.path)))
    if kind == "parquet":
        import pyarrow.parquet

        parquet = pyarrow.parquet.ParquetFile(handle, buffer_size=2**20, pre_buffer=False)
        schema, pieces = parquet.schema_arrow, parquet.iter_batches(BATCH_ROWS)
    elif first_bytes(file).startswith(b"ARROW1"):
        reader = pa.ipc.open_file(handle)
        schema, pieces = reader.schema, map(reader.get_batch, range(reader.num_record_batches))
    else:
        pieces = pa.ipc.open_stream(handle)
        schema = pieces.schema
    reading = Reading(format=kind, columns=tuple(names.column_names(schema.names)))
    return Table(file.name, job, reading, unit="row", batches=_batches(pieces, schema, reading.columns, job))


def _batches(pieces: Iterable[Any], schema: Any, columns: tuple[str, ...], job: Job) -> Iterator[Batch]:
    features = json.loads((schema.metadata or {}).get(b"huggingface", b"{}")).get("info", {}).get("features")
    first = 1
    for piece in pieces:
        for start in range(0, len(piece), BATCH_ROWS):
            job.checkpoint()
            rows = piece.slice(start, BATCH_ROWS)
            cells: dict[str, Strings] = {}
            for name, key, column in zip(columns, schema.names, rows.columns, strict=True):
                cells |= _flat(name, column, (features or {}).get(key))
            original = pa.table(rows.columns, columns) if job.for_prediction else None
            yield Batch(cells, numbered(first, len(rows)), original)
            first += len(rows)


def _flat(name: str, column: Any, feature: Any) -> dict[str, Strings]:
    if pa.types.is_struct(column.type):
        cells: dict[str, Strings] = {}
        for field, inner in zip(column.type, column.flatten(), strict=True):
            inner_feature = feature.get(field.name) if isinstance(feature, dict) else None
            cells |= _flat(f"{name}.{field.name}", inner, inner_feature)
        return cells
    if classes := _class_names(feature):
        return {name: as_cells([_named(value, classes) for value in column.to_pylist()])}
    return {name: column_as_cells(column)}


def _class_names(feature: Any) -> list[str] | None:
    if isinstance(feature, list) and feature:
        return _class_names(feature[0])
    if not isinstance(feature, dict):
        return None
    return (
        feature.get("names") if feature.get("_type") == "ClassLabel" else _class_names(feature.get("feature"))
    )


def _named(value: Any, classes: list[str]) -> Any:
    if isinstance(value, list):
        return [name for item in value if (name := _named(item, classes)) is not None]
    if isinstance(value, int) and value < len(classes):
        return classes[value] if value >= 0 else None
    return value


def column_as_cells(column: Any) -> Strings:
    """Any Arrow column as text."""
    if isinstance(column.type, pa.JsonType):
        return as_cells([None if value is None else json.loads(value) for value in column.to_pylist()])
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), pa.nulls(1, column.type)[0], column)
    try:
        return column.cast(pa.large_string())
    except pa.ArrowNotImplementedError:
        return as_cells(column.to_pylist())
    except pa.ArrowInvalid:  # Bytes that are not text, such as images.
        return as_cells([None if value is None else f"<{len(value)} bytes>" for value in column.to_pylist()])
