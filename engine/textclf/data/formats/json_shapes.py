"""Finding the rows in a JSON document."""

from typing import Any

from textclf.data import names
from textclf.data.formats.header import find_start
from textclf.data.job import Job
from textclf.data.profile import Profile
from textclf.data.reading import AmbiguousError

_EXAMPLE_KEYS = ("patterns", "examples", "utterances", "texts")


def records_of(value: Any, name: str, job: Job) -> list[Any]:
    if isinstance(value, list):
        return _with_header(value, name, job) if _is_list_of(value, list) else _one_a_text(value)
    if not isinstance(value, dict) or not value:
        return [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):  # pandas' "split".
        return [dict(zip(map(str, value["columns"]), row, strict=True)) for row in value["data"]]
    if any(type(inner) is str and names.is_one_of(key, names.TEXT) for key, inner in value.items()):
        return [value]
    tables = {key: inner for key, inner in value.items() if _is_list_of(inner, dict | list)}
    if tables and not _are_columns(value):
        return _choose(tables, name, job)
    if all(isinstance(inner, list) for inner in value.values()):
        if _are_columns(value):
            return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
        job.note(f"{name}: each key is read as a class, with its list of texts.")
        return [{"text": text, "label": label} for label, texts in value.items() for text in texts]
    if all(isinstance(inner, dict) for inner in value.values()):
        return _from_nested(value, name, job)
    if len(value) > 3 and Profile("", value).is_prose:  # Each text is a key, with its label.
        return [{"text": text, "label": label} for text, label in value.items()]
    return [value]


def _one_a_text(records: list[Any]) -> list[Any]:
    """A chatbot's file has a record a class, each with a list of examples."""
    for key in _EXAMPLE_KEYS if _is_list_of(records, dict) else ():
        if all(
            "text" not in row and (row.get(key) == [] or _is_list_of(row.get(key), str)) for row in records
        ):
            return [
                {"text": text, **{name: cell for name, cell in row.items() if not isinstance(cell, list)}}
                for row in records
                for text in row[key]
            ]
    return records


def _is_list_of(value: Any, kind: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)


def _are_columns(value: dict[str, Any]) -> bool:
    """Equally long lists are columns, unless each holds texts and so is a class or a split."""
    if not all(isinstance(inner, list) for inner in value.values()):
        return False
    if len({len(inner) for inner in value.values()}) > 1:
        return False
    texts = [
        key
        for key, inner in value.items()
        if Profile(key, (v for v in inner[:200] if type(v) is str)).is_prose
    ]
    named = any(
        names.is_one_of(key, names.TEXT) and type(inner[0]) is str for key, inner in value.items() if inner
    )
    return named or 0 < len(texts) < len(value) or len(texts) == len(value) == 1


def _with_header(rows: list[list[Any]], name: str, job: Job) -> list[Any]:
    start = find_start([["" if cell is None else str(cell) for cell in row] for row in rows[:300]], name, job)
    if not start.header:
        return rows[start.row :]
    header = ["" if cell is None else str(cell) for cell in rows[start.row]]
    columns = names.column_names(header + [""] * (max(map(len, rows)) - len(header)))
    return [dict(zip(columns, row, strict=False)) for row in rows[start.row + 1 :]]


def _choose(tables: dict[str, list[Any]], name: str, job: Job) -> list[Any]:
    """Among several lists of rows: all of them if they are splits, else the one that holds texts."""
    if job.options.sheet in tables:
        return records_of(tables[job.options.sheet], name, job)
    splits = {key: split for key in tables if (split := names.split_named(key)) is not None}
    if len(splits) == len(tables) > 1:
        return [
            {
                **(row if isinstance(row, dict) else {names.unnamed(at): v for at, v in enumerate(row)}),
                "split": splits[key].name.lower(),
            }
            for key, rows in tables.items()
            for row in rows
        ]
    longest = max(map(len, tables.values()))
    large = [key for key, rows in tables.items() if 3 * len(rows) > longest]
    if len(large) > 1:
        raise AmbiguousError(f"Cannot tell which list of {name} holds the data", "sheet", large)
    if len(tables) > 1:
        job.note(f"{name}: read the list {large[0]!r}. Choose another with --sheet.")
    return records_of(tables[large[0]], name, job)


def _from_nested(value: dict[str, dict[str, Any]], name: str, job: Job) -> list[Any]:
    """An object of objects: columns keyed by row, rows keyed by id, or a wrapper around either."""
    inner_keys = dict.fromkeys(key for inner in value.values() for key in inner)
    by_row = all(key.isdigit() for key in inner_keys) or (
        any(map(names.is_usual_column, value)) and len(inner_keys) > len(value) > 1
    )
    if by_row:
        return [{column: cells.get(key) for column, cells in value.items()} for key in inner_keys]
    if len(value) == 1:
        return records_of(next(iter(value.values())), name, job)
    return [{"id": key, **row} for key, row in value.items()]
