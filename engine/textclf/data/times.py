"""A column of dates or numbers as values that sort by time."""

import math
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial

import numpy as np
from numpy.typing import NDArray

from textclf.data.arrays import encode
from textclf.data.formats.table import Batch, Table
from textclf.errors import DataError
from textclf.phrases import clip

_DATES = (
    *("%Y/%m/%d", "%Y-%m-%d", "%Y.%m.%d", "%Y-%m", "%d.%m.%Y", "%d.%m.%y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y", "%d-%b-%y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y"),
)
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S %z")


def read_times(table: Table, batch: Batch, column: str) -> NDArray[np.float64]:
    """Rows with no time count as the earliest, and so are never held out."""
    values, codes = encode(batch.text([column]))
    filled = [value for value in values if value]
    readings, furthest = [], 0
    for parse in _parsers():
        times = []
        try:
            for value in filled:
                times.append(parse(value))
            readings.append(times)
        except (ValueError, OverflowError):
            furthest = max(furthest, len(times))
        if readings and not isinstance(parse, partial):
            break
    title, advice = f"Cannot read the times in {column!r}", "Write them as numbers or as 2024-12-31."
    if not readings:
        line = batch.lines[np.argmax(codes == values.index(filled[furthest]))]
        raise DataError(title, f"{table.unit} {line} of {table.name} has {clip(filled[furthest])!r}", advice)
    if any((np.argsort(other) != np.argsort(readings[0])).any() for other in readings[1:]):
        raise DataError(title, f"{filled[0]!r} could have the day or the month first", advice)
    time_of = dict(zip(filled, readings[0], strict=True))
    result = np.array([time_of.get(value, -math.inf) for value in values], np.float64)[codes]
    if "" in values:
        table.repairs["with no time, kept for training"] = batch.lines[np.isinf(result)].tolist()
    return result


def _parsers() -> Iterator[Callable[[str], float]]:
    yield _number
    yield lambda value: _seconds(datetime.fromisoformat(value.removesuffix(" UTC")))
    yield from (partial(_formatted, date) for date in _DATES)
    yield lambda value: _seconds(parsedate_to_datetime(value))


def _number(value: str) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(value)
    return number


def _formatted(date: str, value: str) -> float:
    for clock in _CLOCKS if ":" in value else _CLOCKS[:1]:
        try:
            return _seconds(datetime.strptime(value, date + clock))
        except ValueError:
            continue
    raise ValueError(value)


def _seconds(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
