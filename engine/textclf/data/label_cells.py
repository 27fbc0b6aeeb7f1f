"""What label cells mean: one name, a list, names joined by a separator, or a row of 0/1 columns."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from textclf.data import names
from textclf.data.arrays import Indices, encode
from textclf.data.formats.table import Batch, Table
from textclf.data.profile import FALSE, NOT_A_NUMBER, NUMBER, TRUE, UNKNOWN
from textclf.data.spelling import label_key, tidy
from textclf.errors import DataError
from textclf.phrases import clip

Meaning = tuple[str, ...] | None  # A row's labels, or None if it was never labelled.

_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}|\((.*)\)|set\(\)", re.DOTALL)
_QUOTED_ITEM = r"""(?:np\.str_\(|u)?(?:'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)")\)?"""
_QUOTED_ITEMS = re.compile(rf"(?:\s*+{_QUOTED_ITEM}\s*+,?)+")
_NUMBERS = re.compile(r"[-\d\s,.]*")
_NAME_KEYS = ("name", "label", "labels", "choices", "value", "result")
_USUAL_SEPARATORS = "|;,\n，、；"


@dataclass(frozen=True)
class LabelCells:
    """A file's labels as its distinct cells and each row's index into them, so that each is parsed once."""

    values: list[str | Meaning]
    codes: Indices


def read_label_cells(table: Table, batch: Batch, columns: Sequence[str]) -> LabelCells:
    if not columns:
        return LabelCells([None], np.zeros(len(batch), np.int64))
    encoded = [encode(batch.cells[name]) for name in columns]
    if len(columns) == 1:
        values, codes = encoded[0]
        return LabelCells([*values, None], codes % (len(values) + 1))
    # Rows are numbered by their combination of cells, one column at a time.
    codes = np.zeros(len(batch), np.int64)
    for values, column_codes in encoded:
        _, first_rows, codes = np.unique(codes * (len(values) + 1) + column_codes + 1, True, True)
    cells = []
    for values, column_codes in encoded:
        stripped = [*(value.strip() for value in values), ""]
        cells.append([stripped[code] for code in column_codes[first_rows].tolist()])
    rows = list(zip(*cells, strict=True))
    keys = {cell: label_key(cell) for cell in {cell for column in cells for cell in column}}
    keys |= {cell: "" for cell, key in keys.items() if key in NOT_A_NUMBER}
    ticks = sum(
        not {keys[cell] for cell in set(column)}.isdisjoint(TRUE | FALSE | {UNKNOWN}) for column in cells
    )
    other_keys = set(keys.values()) - TRUE - FALSE - {UNKNOWN, ""}
    fractions = any(NUMBER.fullmatch(key) and "." in key for key in other_keys)
    if fractions or (ticks > len(columns) / 2 and len(other_keys) < 3):
        _require_flags(table, columns, rows, keys, batch.lines[first_rows])
        meanings = _ticked(rows, keys, _flag_names(columns))
        if not FALSE.isdisjoint(keys.values()):
            gaps = [
                m is not None and not all(map(keys.get, row)) for m, row in zip(meanings, rows, strict=True)
            ]
            table.repairs["with a blank label cell, read as 0"] = batch.lines[np.array(gaps)[codes]].tolist()
        return LabelCells(meanings, codes)
    return LabelCells([tuple(filter(None, row)) or None for row in rows], codes)


def _require_flags(
    table: Table, columns: Sequence[str], rows: list[tuple[str, ...]], keys: dict[str, str], lines: Indices
) -> None:
    if odd := {cell for cell, key in keys.items() if key not in TRUE | FALSE | {UNKNOWN, ""}}:
        line, row = min((line, row) for line, row in zip(lines.tolist(), rows, strict=True) if odd & set(row))
        name, cell = next(pair for pair in zip(columns, row, strict=True) if pair[1] in odd)
        cause = f"{table.unit} {line} has {clip(cell)!r} in the label column {name!r}, and not 0 or 1"
        raise DataError(
            f"Cannot read {table.name}", cause, "Correct it, or choose other columns with --label."
        )


def _ticked(rows: list[tuple[str, ...]], keys: dict[str, str], labels: list[str]) -> list[str | Meaning]:
    seen = set(keys.values())
    # With no 0 or "no" anywhere, a blank or a -1 is how the file says no. Otherwise they mean unknown.
    says_no = bool(seen & FALSE) or not seen & TRUE
    meanings: list[str | Meaning] = []
    for row in rows:
        row_keys = [keys[cell] for cell in row]
        unknown = says_no and (UNKNOWN in row_keys or not any(row_keys))
        meanings.append(None if unknown else tuple(compress(labels, (key in TRUE for key in row_keys))))
    return meanings


def _flag_names(columns: Sequence[str]) -> list[str]:
    """The fields of one JSON object, such as cats.billing and cats.login, go by their own names."""
    parent = columns[0].partition(".")[0] + "."
    nested = all(name.startswith(parent) for name in columns)
    is_container = names.mentions(parent, names.CLASS | {"cats"})
    return [name.removeprefix(parent) if nested and is_container else name for name in columns]


def parse_list(cell: str, *, among_lists: bool) -> tuple[str, ...] | None:
    """The items of a list as JSON, Python, NumPy or Postgres write it. '[spam]' is one only among lists."""
    found = _BRACKETED.fullmatch(cell)
    if not found:
        return None
    inside = (found[1] or found[2] or found[3] or "").strip()
    try:
        items = json.loads(cell)
    except (ValueError, RecursionError):
        items = None
    if isinstance(items, list):
        return tuple(_names_in(items))
    if _QUOTED_ITEMS.fullmatch(inside):
        quoted = (item[1] or item[2] or "" for item in re.finditer(_QUOTED_ITEM, inside))
        return tuple(re.sub(r"\\(['\"\\])", r"\1", item) for item in quoted if item.strip())
    if re.search(r"[\[\]{}]", inside) or (cell[0] == "(" and inside and not among_lists):
        return None
    if _NUMBERS.fullmatch(inside) and (cell[0] == "[" or among_lists or not inside):
        return tuple(inside.replace(",", " ").split()) if not re.fullmatch(r"\d+-\d+", inside) else None
    if among_lists or "," in inside:
        return tuple(item for piece in inside.split(",") if (item := piece.strip(" '\"")))
    return None


def _names_in(item: object) -> Iterator[str]:
    """Annotation tools and issue trackers wrap each name in objects."""
    if isinstance(item, list):
        for inner in item:
            yield from _names_in(inner)
    elif isinstance(item, dict) and (key := next((key for key in _NAME_KEYS if key in item), None)):
        yield from _names_in(item[key])
    elif item is not None and (name := item.strip() if isinstance(item, str) else json.dumps(item)):
        yield name


def are_indicator_vectors(lists: Sequence[tuple[str, ...]]) -> bool:
    """Such as [0, 1, 0]: equally long, and with an item twice, as no list of names would be."""
    vectors = {tuple(map(tidy, items)) for items in lists}
    if len({len(items) for items in vectors}) != 1 or not {i for items in vectors for i in items} <= {
        "0",
        "1",
    }:
        return False
    return any(len(set(items)) < len(items) for items in vectors) or {("0", "1"), ("1", "0")} <= vectors


def ticked_positions(vector: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(str(position) for position, flag in enumerate(vector) if tidy(flag) == "1")


def guess_separator(cells: Sequence[str], column: str, *, known_multilabel: bool) -> str | None:
    """A character is a separator if the names that it divides turn up again in other company."""
    keys = {cell.strip().casefold() for cell in cells} - {""}
    if all(NUMBER.fullmatch(tidy(key)) and "," not in tidy(key) for key in keys):
        return None
    plural = names.mentions(column, names.PLURAL)
    for separator in (*_USUAL_SEPARATORS, " ", "+", "/", "&"):
        rows = [[part.strip() for part in key.split(separator) if part.strip()] for key in keys]
        joined = [parts for parts in rows if len(parts) > 1]
        if not joined:
            continue
        parts = {part for row in joined for part in row}
        company = Counter(part for row in {tuple(row) for row in rows} for part in set(row))
        recurring = sum(company[part] > 1 for part in parts) / len(parts)
        alone = parts & {row[0] for row in rows if len(row) == 1}
        places = {(part, at) for row in joined for at, part in enumerate(row)}
        moves = len(places) > len(parts)
        if separator in _USUAL_SEPARATORS:
            by_name = plural and (separator != "," or recurring > 0)
            if known_multilabel or by_name or (recurring > 0.5 and (alone or moves)):
                return separator
        elif (alone == parts and (len(joined) > 2 or plural or known_multilabel)) or (
            (plural or known_multilabel) and recurring > 0.7 and alone and moves
        ):
            return separator
    return None
